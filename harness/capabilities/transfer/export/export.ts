import { isUtf8 } from 'node:buffer'
import { setImmediate } from 'node:timers/promises'
import { attachmentsIn, headerRow } from '#capabilities/persistence/jsonl-format'
import { knownSecrets } from '#capabilities/secrets/known'
import { maskedJson, secretMask, type Mask } from '#capabilities/secrets/mask'
import type { Context } from '#core/kernel/plugin'
import type { SessionEvent } from '#core/session/events'
import type { ExportFormat } from '../results.ts'
import { htmlPage, type PageSource } from './page.ts'

const PAGE_EVENTS = 100

/** A log, a page at a time, with a turn of the event loop after each. */
async function* pagesOf({ sessions, store }: Context, id: string): AsyncGenerator<SessionEvent[]> {
  sessions.get(id)?.commit()
  for (let from = 0; ; from += PAGE_EVENTS) {
    const events = store.read(id, from, from + PAGE_EVENTS)
    yield events
    if (events.length < PAGE_EVENTS) return
    await setImmediate()
  }
}

/** Nothing, if it is no longer stored. */
async function attachmentOf({ attachments }: Context, hash: string, mask: Mask): Promise<Buffer | undefined> {
  const bytes = await attachments.read(hash).catch(() => undefined)
  return bytes && isUtf8(bytes) ? Buffer.from(mask(bytes.toString())) : bytes
}

/** Every header comes first, and each attachment before the first event that names it. */
async function* jsonLines(ctx: Context, ids: string[], mask: Mask): AsyncGenerator<string> {
  yield ids.map((id) => `${maskedJson(headerRow(ctx.sessions.header(id)), mask)}\n`).join('')
  const sent = new Set<string>()
  for (const session of ids) {
    for await (const events of pagesOf(ctx, session)) {
      let text = ''
      for (const event of events) {
        const line = maskedJson({ session, ...event }, mask)
        for (const hash of attachmentsIn(line)) {
          const bytes = sent.has(hash) ? undefined : await attachmentOf(ctx, hash, mask)
          sent.add(hash)
          if (!bytes) continue
          yield `${text}${JSON.stringify({ type: 'attachment', hash, base64: bytes.toString('base64') })}\n`
          text = ''
        }
        text += `${line}\n`
      }
      yield text
    }
  }
}

export async function* exportSession(ctx: Context, id: string, format: ExportFormat): AsyncGenerator<string> {
  const ids = ctx.sessions.tree(id)
  const mask = secretMask(await knownSecrets(ctx))
  if (format === 'jsonl') return yield* jsonLines(ctx, ids, mask)
  const masked = <T>(value: T): T => JSON.parse(maskedJson(value, mask)) as T
  const source: PageSource = {
    sessions: ids.map((each) => masked(ctx.sessions.summary(each))),
    async *pages(each) {
      for await (const events of pagesOf(ctx, each)) yield masked(events)
    },
    attachment: (hash) => attachmentOf(ctx, hash, mask),
  }
  yield* htmlPage(source)
}
