import { definePlugin } from '#core/kernel/plugin'

const POLL_MS = 15_000

/** For hosts that stay up: sends the schedules of sessions that no one has open. */
export default definePlugin({
  inject: ['schedules'],
  apply(ctx) {
    const { schedules } = ctx
    ctx.effect(() => {
      const poll = setInterval(() => void schedules.wakeDue().catch(() => {}), POLL_MS)
      return () => clearInterval(poll)
    })
  },
})
