import { existsSync } from 'node:fs'
import path from 'node:path'
import { setImmediate, setTimeout } from 'node:timers/promises'
import { storageError } from '#capabilities/persistence/database'
import { definePlugin } from '#core/kernel/plugin'
import type { SearchResult } from '../results.ts'
import type { Search } from '../search.ts'
import { matchIn, termsOf } from '../text.ts'
import { TextIndex } from './text-index.ts'

/** Work is done in slices, so that agents and windows are served in between. */
const SLICE_MS = 8
const BACKGROUND_PAUSE_MS = 40

export default definePlugin({
  inject: ['kernel', 'store'],
  apply(ctx) {
    const { kernel, store } = ctx
    const file = path.join(kernel.home, 'search.db')
    const stopping = new AbortController()
    let opened: TextIndex | undefined
    let queue = Promise.resolve()
    let waiting = 0
    const index = (): TextIndex => (opened ??= new TextIndex(file, store))

    function fail(error: unknown): never {
      throw stopping.signal.aborted ? error : storageError(file, error)
    }

    /** One job at a time. While anyone waits for the queue, it does not pause. */
    function enqueue(plan: () => Iterator<void> | undefined, awaited: boolean): Promise<void> {
      const run = async (): Promise<void> => {
        const { signal } = stopping
        signal.throwIfAborted()
        const job = plan()
        if (!job) return
        while (!index().advance(job, SLICE_MS)) {
          await (waiting > 0 ? setImmediate() : setTimeout(BACKGROUND_PAUSE_MS))
          signal.throwIfAborted()
        }
      }
      waiting += Number(awaited)
      const done = queue
        .then(run)
        .catch(fail)
        .finally(() => (waiting -= Number(awaited)))
      queue = done.catch(() => {})
      return done
    }

    function catchUp(): Iterator<void> | undefined {
      const backlog = index().backlog()
      const jobs = backlog
        .values()
        .flatMap((change) => (change.deleted ? index().remove([change.id]) : index().add(change)))
      return backlog.length > 0 ? jobs : undefined
    }

    const search: Search = {
      prepare: () => enqueue(catchUp, false),
      async find({ text, cwd, limit }) {
        const terms = termsOf(text)
        await enqueue(catchUp, true)
        const results: SearchResult[] = []
        for (const { id, seqs } of await Promise.try(() => index().find(terms, limit, cwd)).catch(fail)) {
          const session = store.summary(id)
          if (!session || (cwd && session.cwd !== cwd)) continue
          const events = seqs.flatMap((seq) => store.read(id, seq, seq + 1))
          results.push({ session, matches: events.flatMap((event) => matchIn(event, terms)) })
        }
        return results.sort((a, b) => b.session.updatedAt - a.session.updatedAt)
      },
    }

    ctx.on('session/relocated', async (_from, _to, ids) => {
      function* again(): Generator<void> {
        yield* index().remove(ids)
        for (const id of ids) yield* index().add({ id, storedAt: 0, deleted: false })
      }
      if (existsSync(file)) await enqueue(again, true)
    })
    ctx.on('session/deleted', async (ids) => {
      if (!existsSync(file)) return
      await enqueue(() => index().remove(ids), true)
      index().scrub()
    })
    ctx.effect(function* () {
      yield () => {
        stopping.abort()
        opened?.close()
      }
      yield ctx.provide('search', search)
    })
  },
})
