import { definePlugin } from '#core/kernel/plugin'
import { textBlocks, userMessage, type Message } from '#core/llm/messages'
import type { SurfaceEdit } from '#core/session/events'
import { surface } from '#core/session/surface'
import { stuck, type CompactionRequest } from '../compaction.ts'
import { SUMMARY_SOURCE } from '../meter.ts'
import { blockTokens, sum, tokensOf } from '../tokens.ts'
import { prune } from './prune.ts'
import { quotesOf } from './quotes.ts'
import { summarise } from './summarise.ts'

const INTRO =
  'The conversation so far was replaced by these notes, which you wrote, and by the requests that follow them, oldest first. Go on from where it stopped.'

/** Shares of the room: pruning is enough if it gets below the first; the summary may take the second. */
const PRUNED_ENOUGH = 0.6
const SUMMARY = 0.1
const SUMMARY_TOKENS = { least: 300, most: 6000 }
/** Anything less would cost the cache and be needed again at once. */
const LEAST_GAIN = 0.1
/** However short the history that overflowed, requests this long are still quoted whole. */
const LEAST_QUOTE_ROOM = 4000

/** The context notes that are still current. They come back after compaction, so dropping one gains nothing. */
function currentNotes(messages: Message[]): Set<Message> {
  const byKey = new Map<string, Message>()
  for (const message of messages) if (message.role === 'user' && message.key) byKey.set(message.key, message)
  return new Set(byKey.values())
}

export default definePlugin({
  inject: ['llm'],
  apply(ctx) {
    const { llm } = ctx

    async function shorten(request: CompactionRequest): Promise<SurfaceEdit[]> {
      const { messages, seqs } = request.agent.session.project(surface)
      const notes = currentNotes(messages)
      const notesSize = sum([...notes].map(tokensOf))
      const fullRoom = Math.max(request.room - notesSize, request.room / 4)
      if (fullRoom <= 0) throw stuck(request.reason)
      // Unless they are what overflowed: their source may have gone since, and only dropping them shows that.
      if (request.reason === 'overflow' && notesSize > fullRoom) notes.clear()
      const sizeOf = (list: Message[]): number => sum(list.filter((each) => !notes.has(each)).map(tokensOf))
      const before = sizeOf(messages)
      // An overflow shows that what is there does not fit, whatever the window was said to be.
      const room = Math.min(fullRoom, request.reason === 'near-limit' ? Infinity : before)
      const gains = (after: number): boolean => after < before * (1 - LEAST_GAIN)

      const { pruned, recentFrom } = prune(messages, room)
      const stubsFrom = (start: number): SurfaceEdit[] =>
        pruned.flatMap((message, at) =>
          at < start || message === messages[at] ? [] : { from: seqs[at]!, to: seqs[at]!, message },
        )
      const prunedSize = sizeOf(pruned)
      if (request.reason !== 'manual' && prunedSize <= room * PRUNED_ENOUGH && gains(prunedSize)) return stubsFrom(0)

      const older = messages.slice(0, recentFrom)
      const quoteRoom = request.reason === 'overflow' ? Math.min(fullRoom, Math.max(room, LEAST_QUOTE_ROOM)) : fullRoom
      const quotes = quotesOf(older, quoteRoom)
      const recentSize = sizeOf(pruned.slice(recentFrom))
      if (sizeOf(older) > 0 && gains(sum(quotes.map(blockTokens)) + recentSize)) {
        const tokens = Math.min(SUMMARY_TOKENS.most, Math.max(SUMMARY_TOKENS.least, room * SUMMARY))
        const text = await summarise(llm, request, older, tokens)
        const content = [...textBlocks(`${INTRO}\n\n${text}`), ...quotes]
        const message = userMessage(content, { source: SUMMARY_SOURCE, label: 'Summary' })
        const edit = { from: seqs[0]!, to: seqs[recentFrom - 1]!, message }
        if (gains(tokensOf(message) + recentSize)) return [edit, ...stubsFrom(recentFrom)]
      }
      if (gains(prunedSize)) return stubsFrom(0)
      throw stuck(request.reason)
    }

    ctx.provide('compactor', { shorten })
  },
})
