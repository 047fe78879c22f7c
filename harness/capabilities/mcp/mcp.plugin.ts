import { existsSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import { agentHomes } from '#capabilities/settings/agent-homes'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { Mcp, Place } from './mcp.ts'
import type { Server } from './providers/server.ts'

/** A later file's server replaces an earlier one of its name. */
const IN_PROJECT = ['.codex/config.toml', '.mcp.json', '.bridle/mcp.json']

const end = (servers: Server[] = []): Promise<unknown> => Promise.all(servers.map((server) => server.dispose()))

export default definePlugin({
  inject: ['agents', 'attachments', 'credentials', 'kernel', 'subprocess', 'trust'],
  config: z.strictObject({
    /** Whether to use the servers that Claude Code and Codex have at home. */
    otherAgents: z._default(z.boolean(), true),
    /** How long a turn waits for a server that is starting. */
    graceSeconds: z._default(z.number().check(z.nonnegative()), 3),
  }),
  apply(ctx, { otherAgents, graceSeconds }) {
    const { agents, kernel, trust } = ctx
    const { claudeJson, codex } = agentHomes(kernel)
    const atHome = [
      ...(otherAgents ? [path.join(codex, 'config.toml'), claudeJson] : []),
      path.join(kernel.home, 'mcp.json'),
    ]
    for (const name of IN_PROJECT) trust.covers(ctx, name)
    /** By the folder in which they run. */
    const pools = new Map<string, { place: Place; servers: Server[] }>()

    /** By agent. */
    const attached = new Map<string | undefined, Server[]>()

    async function release(cwd: string): Promise<void> {
      const ending = end(pools.get(cwd)?.servers)
      pools.delete(cwd)
      await ending
    }

    async function configured({ cwd, project = cwd }: Place): Promise<Server[]> {
      const home = atHome.filter(existsSync)
      const own = IN_PROJECT.map((name) => path.join(project, name)).filter(
        (file) => existsSync(file) && !home.includes(file),
      )
      if (home.length + own.length === 0 && !pools.has(cwd)) return []
      const { readEntries, Server } = await import('./providers/server.ts')
      const entries = await readEntries({
        home,
        own,
        project,
        isTrusted: trust.status(project).state === 'trusted',
      })
      const before = pools.get(cwd)?.servers ?? []
      const now = entries.map(
        (entry) =>
          before.find((server) => server.isFor(entry)) ?? new Server(ctx, entry, { cwd, project, graceSeconds }),
      )
      pools.set(cwd, { place: { cwd, project }, servers: now })
      void end(before.filter((server) => !now.includes(server)))
      return now
    }

    const attachedTo = (id?: string): Server[] =>
      id ? (attached.get(id) ?? attachedTo(agents.get(id)?.session.header.parentId)) : []

    async function servers(place: Place): Promise<Server[]> {
      const all = [...(await configured(place)), ...attachedTo(place.id)]
      return [...new Map(all.map((server) => [server.prefix, server])).values()]
    }

    ctx.provide('mcp', {
      servers,
      async attach({ id, cwd, project }, written) {
        const { literalEntries, Server } = await import('./providers/server.ts')
        const before = attached.get(id) ?? []
        attached.set(
          id,
          literalEntries(written).map((entry) => new Server(ctx, entry, { cwd, project, graceSeconds })),
        )
        await end(before)
      },
      async server(place, name) {
        const found = (await servers(place)).find((server) => server.name === name)
        if (!found) throw new BridleError('NO_SERVER', `There is no MCP server "${name}".`)
        return found
      },
    } satisfies Mcp)

    ctx.on('trust/changed', (project) => {
      for (const { place } of pools.values()) if (place.project === project) void servers(place)
    })
    ctx.on('agent/disposing', async (agent) => {
      if (!agents.list().some((other) => other !== agent && other.cwd === agent.cwd)) await release(agent.cwd)
      await end(attached.get(agent.id))
      attached.delete(agent.id)
    })
    ctx.effect(() => () => Promise.all([end([...attached.values()].flat()), ...pools.keys().map(release)]))
  },
})
