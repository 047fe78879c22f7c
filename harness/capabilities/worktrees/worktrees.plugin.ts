import { existsSync, mkdirSync, statSync } from 'node:fs'
import path from 'node:path'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import type { GitWorktrees } from './providers/git-worktrees.ts'
import { Records } from './records.ts'
import type { Setup } from './types.ts'
import type { Worktrees } from './worktrees.ts'

const SETUP = 'worktree-setup:'
const RESTORED =
  'Your worktree had been removed, and has been made again from a commit. Your earlier changes may be missing: look before you rely on them.'

export default definePlugin({
  inject: ['agents', 'jobs', 'kernel', 'prompt', 'sandbox', 'state', 'store', 'subprocess', 'tools'],
  apply(ctx) {
    const { state, store } = ctx
    const records = new Records(state)
    const queues = new Map<string, Promise<unknown>>()

    /** One step at a time in a project: git's locks fail rather than wait, and two bring-backs must not interleave. */
    function inTurn<T>(project: string | undefined = '', step: (git: GitWorktrees) => Promise<T>): Promise<T> {
      const result = (queues.get(project) ?? Promise.resolve())
        .then(() => import('./providers/git-worktrees.ts'))
        .then(({ GitWorktrees }) => step(new GitWorktrees(ctx, records)))
      queues.set(
        project,
        result.catch(() => {}),
      )
      return result
    }
    const on = <T>(branch: string, step: (git: GitWorktrees) => Promise<T>): Promise<T> =>
      inTurn(records.get(branch)?.project, step)
    const branchOf = (agent: Agent): string => agent.session.header.worktree!.branch

    const worktrees: Worktrees = {
      async create(request, start) {
        const ref = await inTurn(request.project, (git) => git.create(request))
        try {
          const agent = await start(ref)
          records.update(ref.branch, { sessionId: agent.id })
          return agent
        } catch (error) {
          await on(ref.branch, (git) => git.removeIfUntouched(ref.branch))
          throw error
        }
      },
      list: (project) => records.all().filter((record) => record.project === project),
      preview: (branch) => on(branch, (git) => git.preview(branch)),
      diff: (branch, version, file) => on(branch, (git) => git.diff(branch, version, file)),
      bringBack: (branch, version, resolutions) => on(branch, (git) => git.bringBack(branch, version, resolutions)),
      undo: (branch) => on(branch, (git) => git.undo(branch)),
      remove: (branch, discard) => on(branch, (git) => git.remove(branch, discard)),
      handOver: (child) =>
        on(branchOf(child), (git) => git.handOver(branchOf(child))).catch(
          (error: unknown) => `Its worktree, on ${branchOf(child)}, could not be read: ${describeError(error).message}`,
        ),
      setup: (project) => state.get(SETUP + project) as Setup | undefined,
      setSetup: (project, setup) => state.set(SETUP + project, setup.command.trim() ? setup : undefined),
    }
    ctx.provide('worktrees', worktrees)

    ctx.prompt.context(ctx, 'worktree', ({ session, cwd, project }) => {
      const { worktree } = session.header
      if (!worktree) return []
      const text =
        `You work in a git worktree of your own, ${cwd}, on the branch ${worktree.branch}. Make every change there, and none in ${project} or any other copy. ` +
        'You may commit, and need not; stay on this branch, and do not stash. Files that git ignores were not copied.'
      return [{ key: 'worktree', label: `Worktree on ${worktree.branch}`, text }]
    })

    ctx.on('agent/pre-step', async ({ agent, messages, signal }) => {
      if (!agent.session.header.worktree) return
      const branch = branchOf(agent)
      if (!existsSync(agent.cwd)) {
        await inTurn(agent.project, (git) => git.restore(agent))
        messages.unshift(userMessage(RESTORED, { source: 'worktrees', label: 'The worktree was made again' }))
      }
      const record = records.get(branch)
      if (!record) return
      // `git gc` removes the empty folder of a packed ref, and the sandbox can open only a folder that exists.
      const heads = path.join(record.common, 'refs', 'heads')
      if (statSync(heads, { throwIfNoEntry: false })?.isDirectory())
        mkdirSync(path.join(heads, path.dirname(branch)), { recursive: true })
      if (!record.needsSetup) return
      const setup = worktrees.setup(agent.project)
      if (setup) messages.unshift(await (await import('./setup.ts')).runSetup(ctx, agent, setup, signal))
      signal.throwIfAborted()
      records.update(branch, { needsSetup: undefined })
    })

    ctx.on('session/relocated', async (from, to) => {
      for (const record of records.all()) {
        // One that cannot be linked keeps its files, and says what is wrong when it is used.
        if (record.project === from) await inTurn(to, (git) => git.relocate(record, to)).catch(console.error)
      }
    })

    ctx.on('session/deleted', async (ids) => {
      for (const { branch, project, sessionId = '' } of records.all()) {
        if (!ids.includes(sessionId)) continue
        const fork = store.list({ cwd: project }).find(({ worktree }) => worktree?.branch === branch)
        records.update(branch, { sessionId: fork?.id })
        // One that holds work, or that cannot be read, stays in the project's list.
        if (!fork) await on(branch, (git) => git.removeIfUntouched(branch)).catch(console.error)
      }
    })
  },
})
