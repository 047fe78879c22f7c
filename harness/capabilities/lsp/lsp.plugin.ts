import { existsSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import type { FileChange } from '#capabilities/fs/fs'
import { findCommand } from '#capabilities/subprocess/find-command'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textBlocks } from '#core/llm/messages'
import { isInside } from '#native-sandbox/paths'
import type { Lsp } from './lsp.ts'
import type { Candidate, Workspace } from './providers/workspace.ts'
import { allServers, lspSection } from './servers.ts'

/** The outermost folder of the project, on the way to `file`, that has a marker. */
function markedRoot(project: string, file: string, markers: string[]): string | undefined {
  let root: string | undefined
  for (let folder = file; folder !== project && isInside(project, folder);) {
    folder = path.dirname(folder)
    if (markers.some((marker) => existsSync(path.join(folder, marker)))) root = folder
  }
  return root
}

export default definePlugin({
  inject: ['fs', 'sandbox', 'settings', 'subprocess'],
  config: z.strictObject({
    /** How long an edit waits for its diagnostics. Later ones reach the model with a later step. */
    waitMs: z._default(z.int().check(z.nonnegative()), 2000),
    afterEdits: z._default(z.boolean(), true),
  }),
  apply(ctx, { waitMs, afterEdits }) {
    const { fs, sandbox, settings, subprocess } = ctx
    const configured = settings.section(ctx, 'lsp', lspSection)
    const workspaces = new Map<Agent, Promise<Workspace>>()
    const broken = new Set<string>()
    const edits = new WeakMap<Agent, Map<string, FileChange>>()

    async function candidates({ cwd }: Agent, file: string, isEdit: boolean): Promise<Candidate[]> {
      const [env, extension] = [await subprocess.environment(), path.extname(file).slice(1).toLowerCase()]
      return allServers(configured()).flatMap((spec) => {
        if (spec.enabled === false || !spec.extensions.includes(extension)) return []
        const root = spec.markers?.length ? markedRoot(cwd, file, spec.markers) : cwd
        if (!root && isEdit) return []
        // A command that the person wrote is tried even so: it may be relative, or exist only where commands run.
        const argv = ctx.get('world')
          ? spec.command
          : (findCommand(env, spec.command) ?? configured()?.[spec.name]?.command)
        const key = JSON.stringify([spec, root ?? cwd])
        return argv && !(isEdit && broken.has(key)) ? { spec, argv, root: root ?? cwd, key } : []
      })
    }

    function workspaceOf(agent: Agent): Promise<Workspace> {
      const opened =
        workspaces.get(agent) ??
        import('./providers/workspace.ts').then(({ Workspace }) => new Workspace(agent, fs, sandbox, broken))
      workspaces.set(agent, opened)
      return opened
    }

    async function close(agent: Agent): Promise<void> {
      const workspace = workspaces.get(agent)
      workspaces.delete(agent)
      await (await workspace)?.close()
    }

    ctx.provide('lsp', {
      async query(call, query) {
        const file = fs.locate(call, query.path, 'read')
        const found = await candidates(call.agent, file, false)
        if (found.length === 0) {
          throw new BridleError(
            'NO_LANGUAGE_SERVER',
            `No language server is installed for ${path.basename(file)}. Use grep.`,
          )
        }
        return (await workspaceOf(call.agent)).query(found, { ...query, path: file }, call.signal)
      },
      async servers() {
        const env = await subprocess.environment()
        return allServers(configured()).map(({ name, extensions, enabled, command }) => ({
          name,
          extensions,
          state: enabled === false ? 'off' : findCommand(env, command) ? 'found' : 'missing',
        }))
      },
    } satisfies Lsp)

    // A live server would keep its memory, and the sandbox's watch on protected files, while the person works.
    ctx.on('agent/status', (agent) => void (agent.busy || close(agent)))
    ctx.on('agent/disposing', close)
    ctx.effect(() => () => Promise.all([...workspaces.keys()].map(close)))
    if (!afterEdits) return

    ctx.on('fs/change', async (change, write) => {
      await write()
      const { agent, callId } = change
      if (callId && isInside(agent.cwd, change.path))
        edits.set(agent, (edits.get(agent) ?? new Map()).set(callId, change))
    })

    ctx.on('tools/post-execute', async ({ agent, id, signal }, next) => {
      const change = edits.get(agent)?.get(id)
      edits.get(agent)?.delete(id)
      const result = await next()
      if (!change || result.errorCode) return result
      // The edit is made, so nothing that goes wrong here may fail it. The tool lsp reports such faults.
      const check = async (): Promise<string | undefined> => {
        const found = await candidates(agent, change.path, true)
        // Where each command needs the person's leave, so does a server.
        if (found.length === 0 || (await sandbox.gap(agent))) return undefined
        return (await workspaceOf(agent)).afterEdit(found, change, waitMs, signal)
      }
      const report = await check().catch(() => undefined)
      return report ? { ...result, content: [...result.content, ...textBlocks(report)] } : result
    })

    ctx.on('agent/turn-stopping', async (agent, signal) => (await workspaces.get(agent))?.finishChecks(signal))
  },
})
