import { EventEmitter } from 'node:events'
import { definePlugin } from '#core/kernel/plugin'
import { addLive, settleLive, type LiveChunk } from '#core/session/live'
import type { StoreChange } from '#core/session/store'
import type { Fail } from './api.ts'
import { batch } from './batch.ts'

/** Another process cannot notify this one, so its writes are found by looking. */
const POLL_MS = 500
const PAGE_EVENTS = 2000

export default definePlugin({
  inject: ['api', 'sessions', 'store'],
  apply(ctx) {
    const { api, sessions, store } = ctx
    // By session id: with a listener for each watcher, every event would cost as much as there are agents in view.
    const watchers = new EventEmitter<Record<string, [(live: readonly LiveChunk[]) => readonly LiveChunk[]]>>()
    watchers.setMaxListeners(Infinity)
    ctx.on('session/event', ({ id }, event) => void watchers.emit(id, (live) => settleLive(live, event)))
    ctx.on('session/live', ({ id }, chunk) => void watchers.emit(id, (live) => addLive(live, chunk)))

    api.feed(ctx, 'sessions.watch', ({ id, from }, push, fail) => {
      let next = from
      let live: readonly LiveChunk[] = sessions.get(id)?.live ?? []
      let isOwed = true
      let nextPage: NodeJS.Immediate | undefined
      const flush = (): void => {
        clearImmediate(nextPage)
        // Also ends the turn of a writer that has died.
        sessions.summary(id)
        const events = sessions.read(id, next, next + PAGE_EVENTS)
        next += events.length
        if (events.length === PAGE_EVENTS) {
          push({ events, live: [], more: true })
          isOwed = true
          nextPage = setImmediate(() => void Promise.try(flushIfThere).catch(fail))
          return
        }
        if (isOwed || events.length > 0 || live.length > 0) push({ events, live })
        isOwed = false
        live = []
      }
      const flushIfThere = (): void => store.header(id) && flush()
      flush()
      const pending = batch(flushIfThere, fail)
      const onChange = (update: (before: typeof live) => typeof live): void => {
        live = update(live)
        pending.schedule()
      }
      return ctx.effect(function* () {
        const poll = setInterval(pending.schedule, POLL_MS)
        yield () => clearInterval(poll)
        yield pending.cancel
        yield () => clearImmediate(nextPage)
        watchers.on(id, onChange)
        yield () => void watchers.off(id, onChange)
      })
    })

    /** Reports the store's changes from now on: those of this process at once, and others' when it next looks. */
    function onChanges(fail: Fail, report: (changes: StoreChange[]) => void): () => unknown {
      let seen = Date.now() * 1000 - 1
      const pending = batch(() => {
        const changes = store.changes(seen)
        seen = changes.at(-1)?.storedAt ?? seen
        report(changes)
      }, fail)
      return ctx.effect(function* () {
        const poll = setInterval(pending.schedule, POLL_MS)
        yield () => clearInterval(poll)
        yield pending.cancel
        yield ctx.on('session/stored', pending.schedule)
        yield ctx.on('session/deleted', pending.schedule)
      })
    }

    api.feed(ctx, 'sessions.changes', (_, push, fail) =>
      onChanges(fail, (changes) => {
        const summaries = changes.flatMap(({ id }) => store.summary(id) ?? [])
        if (summaries.length > 0) push(summaries)
      }),
    )
    api.feed(ctx, 'sessions.deletions', (_, push, fail) =>
      onChanges(fail, (changes) => {
        const ids = changes.filter(({ deleted }) => deleted).map(({ id }) => id)
        if (ids.length > 0) push(ids)
      }),
    )
  },
})
