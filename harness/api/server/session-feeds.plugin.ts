import { definePlugin } from '#core/kernel/plugin'
import { addLive, settleLive, type LiveChunk } from '#core/session/live'
import type { SessionSummary } from '#core/session/summary'
import { batch } from './batch.ts'

/** Another process cannot notify this one, so its writes are found by looking. */
const POLL_MS = 500

export default definePlugin({
  inject: ['api', 'sessions', 'store'],
  apply(ctx) {
    const { api, sessions, store } = ctx

    api.feed(ctx, 'sessions.watch', ({ id, from }, push) => {
      let next = from
      let live: readonly LiveChunk[] = sessions.get(id)?.live ?? []
      const flush = (evenIfEmpty = false): void => {
        // Also ends the turn of a writer that has died.
        sessions.summary(id)
        const events = sessions.read(id, next)
        if (evenIfEmpty || events.length > 0 || live.length > 0) push({ events, live })
        next += events.length
        live = []
      }
      flush(true)
      const pending = batch(flush)
      return ctx.effect(function* () {
        const poll = setInterval(pending.schedule, POLL_MS)
        yield () => clearInterval(poll)
        yield pending.cancel
        yield ctx.on('session/event', (session, event) => {
          if (session.id !== id) return
          live = settleLive(live, event)
          pending.schedule()
        })
        yield ctx.on('session/live', (session, chunk) => {
          if (session.id !== id) return
          live = addLive(live, chunk)
          pending.schedule()
        })
      })
    })

    api.feed(ctx, 'sessions.changes', (_, push) => {
      const changed = new Map<string, SessionSummary>()
      let lastLook = Date.now()
      let lastFound = new Set<string>()
      const pending = batch(() => {
        push([...changed.values()])
        changed.clear()
      })
      const note = (summary: SessionSummary): void => {
        changed.set(summary.id, summary)
        pending.schedule()
      }
      const look = (): void => {
        // The windows overlap, because an event is timed a moment before it is stored.
        const found = store.list({ since: lastLook - POLL_MS }).filter(({ id }) => !sessions.get(id))
        found.filter((summary) => !lastFound.has(JSON.stringify(summary))).forEach(note)
        lastFound = new Set(found.map((summary) => JSON.stringify(summary)))
        lastLook = Date.now()
      }
      return ctx.effect(function* () {
        const poll = setInterval(look, POLL_MS)
        yield () => clearInterval(poll)
        yield pending.cancel
        yield ctx.on('session/stored', note)
      })
    })
  },
})
