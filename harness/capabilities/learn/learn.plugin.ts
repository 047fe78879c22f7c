import { existsSync } from 'node:fs'
import path from 'node:path'
import { definePlugin } from '#core/kernel/plugin'
import { consentKey, readLearned, type Learned } from './files.ts'
import type { Learn } from './learn.ts'
import type { LogLearner } from './providers/learner.ts'
import { KINDS } from './results.ts'

export default definePlugin({
  inject: ['approvals', 'kernel', 'llm', 'sandbox', 'shell', 'state', 'store', 'trust'],
  apply(ctx) {
    const { approvals, kernel, state, trust } = ctx
    const database = path.join(kernel.home, 'learn.db')
    const inEffect = new Map<string, Learned>()
    const reread = (project: string): void => void inEffect.delete(project)
    let loading: Promise<LogLearner> | undefined

    const learner = (): Promise<LogLearner> =>
      (loading ??= import('./providers/learner.ts').then(
        ({ LogLearner }) => new LogLearner(ctx, database, (project) => (reread(project), learned(project))),
      ))

    function learned(project: string): Learned {
      if (!inEffect.has(project)) {
        let isTrusted: boolean | undefined
        const mayGrant = (rule: string): boolean =>
          state.get(consentKey(project, rule)) === true || (isTrusted ??= trust.status(project).state === 'trusted')
        inEffect.set(project, readLearned(project, mayGrant))
      }
      return inEffect.get(project)!
    }

    trust.covers(ctx, path.posix.dirname(KINDS.rule.file))
    approvals.addRuleSource(ctx, (project) => learned(project).rules)
    ctx.on('trust/changed', reread)
    ctx.on('session/event', ({ header }, { type }) => {
      if (type === 'turn/start') reread(header.cwd)
    })
    ctx.on('session/deleted', async (ids) => {
      if (existsSync(database)) (await learner()).digests.forget(ids)
    })
    ctx.effect(() => async () => (await loading)?.digests.close())
    ctx.provide('learn', { learner, learned } satisfies Learn)
  },
})
