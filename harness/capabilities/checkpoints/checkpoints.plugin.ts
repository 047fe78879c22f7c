import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { isInside } from '#native-sandbox/paths'
import { protectedRules } from '#native-sandbox/policy'
import { folderOf, type Checkpoints } from './checkpoints.ts'
import { fileHistory, netChanges } from './events.ts'
import { Recorder } from './providers/recorder.ts'
import { Vault } from './providers/vault.ts'
import { storeFile } from './providers/versions.ts'
import { ownersOf, watchAgents } from './providers/watch-agents.ts'

const limit = (usual: number): z.ZodMiniType<number> => z._default(z.number().check(z.positive()), usual)

export default definePlugin({
  inject: ['agents', 'kernel', 'sandbox', 'sessions', 'tools'],
  config: z.strictObject({
    maxFileMb: limit(20),
    maxFiles: limit(250_000),
    maxProjectMb: limit(2000),
    maxStoreMb: limit(4000),
    keepDays: limit(30),
  }),
  apply(ctx, limits) {
    const { agents, sandbox, sessions } = ctx
    const home = path.join(ctx.kernel.home, 'checkpoints')
    const vault = new Vault(home, limits)
    const recorders = new Map<string, Recorder>()
    const hasStore = (folder: string): boolean => recorders.has(folder) || existsSync(storeFile(home, folder))

    function recorderAt(folder: string): Recorder {
      if (!recorders.has(folder)) recorders.set(folder, new Recorder(folder, vault))
      return recorders.get(folder)!
    }

    function recorderFor(agent: Agent): Recorder {
      const isNew = !recorders.has(agent.cwd)
      const recorder = Object.assign(recorderAt(agent.cwd), { hidden: sandbox.hidden(agent.session.header) })
      if (isNew && existsSync(storeFile(home, agent.cwd))) vault.run(agent.cwd, 'cleanUpIfDue').catch(() => {})
      return recorder
    }

    const forget = (folder: string, session?: string): Promise<void> =>
      recorderAt(folder).inTurn(() => vault.run(folder, 'forget', session))

    ctx.effect(() => () => vault.close())
    sessions.define(ctx, ['files/changed', 'files/checkpoint', 'files/unwatched'], { ignorable: true })
    watchAgents(ctx, recorderFor, recorders)

    ctx.on('session/event', ({ id, header }, { type, data }) => {
      const cwd = folderOf(header)
      if (type === 'session/forked' && !data.child && hasStore(cwd))
        vault.run(cwd, 'share', data.from, id).catch(() => {})
    })
    ctx.on('session/relocated', async (from, to) => {
      if (!existsSync(storeFile(home, from))) return
      await recorderAt(to).inTurn(() => vault.run(to, 'adopt', storeFile(home, from)))
      await forget(from)
    })
    ctx.on('session/deleting', async (id) => {
      const cwd = folderOf(sessions.header(id))
      if (hasStore(cwd)) await forget(cwd, id)
    })

    const usage = async (): ReturnType<Vault['usage']> => (existsSync(home) ? vault.usage() : [])
    ctx.provide('checkpoints', {
      limits,
      usage,
      prepare(cwd) {
        if (recorders.has(cwd) || sandbox.defaultMode === 'read-only') return
        const hidden = sandbox.hidden({ id: '', cwd, preset: '', createdAt: 0 })
        Object.assign(recorderAt(cwd), { hidden }).scanAhead()
      },
      settled: async (folder) => recorders.get(folder)?.inTurn(async () => {}),
      diff: (folder, file) => vault.run(folder, 'diff', file),
      count: (folder, files) => vault.run(folder, 'count', files),
      async plan(agent, files, hunk) {
        if (files.length === 0) return []
        const recorder = recorderFor(agent)
        return recorder.inTurn(() => vault.run(agent.cwd, 'plan', agent.id, files, recorder.hidden, hunk))
      },
      async restore(agent, wanted, about) {
        if (wanted.length === 0) return { paths: [], failed: [] }
        const { cwd, session } = agent
        const changes = wanted.map(({ path, before, after }) => ({ path, before, after }))
        const owners = ownersOf(agents, agent)
        const guarded = protectedRules(sandbox.policy(agent)).filter((rule) =>
          changes.some((change) => isInside(rule.path, path.join(cwd, change.path))),
        )
        const apply = guarded.reduce(
          (inner, rule) => () => sandbox.changing(rule.path, inner),
          () => vault.run(cwd, 'apply', changes),
        )
        const log = (made: typeof changes, own: typeof about): void => {
          for (const owner of owners)
            owner.session.append('files/changed', { by: 'person', changes: made, ...(owner === agent && own) })
          session.commit()
        }
        return recorderAt(cwd).inTurn(async () => {
          await vault.run(
            cwd,
            'keep',
            owners.map(({ id }) => id),
            changes,
          )
          // Logged first, so that a crash in the middle leaves something to undo.
          const seq = session.events.length
          log(changes, about)
          const failed = await apply()
          const left = new Set(failed.map((failure) => failure.path))
          const unmade = changes.flatMap(({ path, before, after }) =>
            left.has(path) ? { path, before: after, after: before } : [],
          )
          if (unmade.length > 0) log(unmade, { turn: about.turn, rewoundTo: about.rewoundTo })
          return { seq, failed, paths: changes.flatMap((change) => (left.has(change.path) ? [] : change.path)) }
        })
      },
      async writeOut(id, length, target) {
        const header = sessions.header(id)
        const cwd = folderOf(header)
        const { batches, checkpoints } = sessions.read(id).reduce(fileHistory.apply, fileHistory.init(header))
        let base = checkpoints.findLast(({ seq }) => seq < length) ?? checkpoints[0]
        const exact = base !== undefined && (await vault.run(cwd, 'has', base.tree))
        if (!base || !exact) {
          const recorder = Object.assign(recorderAt(cwd), { hidden: sandbox.hidden(header) })
          await recorder.scan()
          base = { seq: Infinity, tree: await vault.run(cwd, 'checkpoint', [id]) }
        }
        const [from, to] = [Math.min(base.seq, length), Math.max(base.seq, length)]
        const overrides = netChanges(batches.filter(({ seq }) => seq >= from && seq < to)).map(
          ({ path, spans }): [string, string | undefined] => [
            path,
            base.seq < length ? spans.at(-1)!.after : spans[0]!.before,
          ],
        )
        mkdirSync(target, { recursive: true })
        return { exact, missing: await vault.run(cwd, 'writeOut', base.tree, overrides, realpathSync.native(target)) }
      },
      async cleanUp() {
        for (const { folder } of await usage()) await recorderAt(folder).inTurn(() => vault.run(folder, 'cleanUpIfDue'))
      },
      clear: async (folder) => (hasStore(folder) ? forget(folder) : undefined),
    } satisfies Checkpoints)
  },
})
