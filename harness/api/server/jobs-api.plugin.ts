import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

/** Another Bridle may die at any time, and cannot say so. */
const SWEEP_MS = 2000
/** Short, because a typed key comes back this way. */
const OUTPUT_BATCH_MS = 4

export default definePlugin({
  inject: ['api', 'agents', 'jobs', 'terminals'],
  apply(ctx) {
    const { api, agents, jobs, terminals } = ctx

    ctx.effect(() => {
      // A database that cannot be used is reported by whatever the person does next.
      const sweep = (): void => void Promise.try(() => jobs.sweep()).catch(() => {})
      // Not at once: a session opens only when every plugin has announced its event types.
      const first = setTimeout(sweep)
      const later = setInterval(sweep, SWEEP_MS)
      return () => [first, later].forEach(clearTimeout)
    })

    api.method(ctx, 'jobs.stop', async ({ id, jobId }) => jobs.stop(await agents.resume(id), jobId, 'person'))
    api.method(ctx, 'jobs.rerun', async ({ id, jobId }) => jobs.rerun(await agents.resume(id), jobId))

    api.feed(ctx, 'terminals.list', (_, push) => {
      push(terminals.list())
      return ctx.on('terminals/changed', () => push(terminals.list()))
    })
    api.feed(ctx, 'terminals.output', ({ id }, push) => {
      const terminal = terminals.get(id)
      let unsent = ''
      let timer: NodeJS.Timeout | undefined
      push(terminal.backlog)
      const stopListening = terminal.onOutput((text) => {
        unsent += text
        timer ??= setTimeout(() => {
          push(unsent)
          unsent = ''
          timer = undefined
        }, OUTPUT_BATCH_MS)
      })
      return () => {
        stopListening()
        clearTimeout(timer)
      }
    })
    api.method(ctx, 'terminals.open', async ({ cwd }) => (await terminals.openShell(resolveFolder(cwd))).info)
    api.method(ctx, 'terminals.write', ({ id, text }) => terminals.get(id).write(text))
    api.method(ctx, 'terminals.resize', ({ id, cols, rows }) => terminals.get(id).resize(cols, rows))
    api.method(ctx, 'terminals.close', ({ id }) => terminals.get(id).close())
  },
})
