import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textBlocks, userMessage, type Message } from '#core/llm/messages'
import type { Session } from '#core/session/session'
import { surface } from '#core/session/surface'

/** Returns a message to stand in for this one, if it has to change. */
type Repair = (message: Message) => Message | undefined

const REJECTED_IMAGE = '[An image was removed here, because the model’s provider rejected it.]'
const REFUSED_TEXT = '[Removed, because the model’s provider refused a request with it. Go on without it.]'

const withoutImages: Repair = (message) => {
  if (message.role === 'assistant' || !message.content.some(({ type }) => type === 'image')) return undefined
  return {
    ...message,
    content: message.content.flatMap((block) => (block.type === 'image' ? textBlocks(REJECTED_IMAGE) : block)),
  }
}

const withoutReasoning: Repair = (message) => {
  if (message.role !== 'assistant') return undefined
  const content = message.content
    .filter(({ type }) => type !== 'reasoning')
    .map((block) => ({ ...block, opaque: undefined }))
  const isPlain = !message.opaque && content.length === message.content.length
  return isPlain ? undefined : { role: 'assistant', model: message.model, content }
}

const withoutContent: Repair = (message) => {
  const [first] = message.content
  if (message.role === 'assistant' || (first?.type === 'text' && first.text === REFUSED_TEXT)) return undefined
  return { ...message, content: textBlocks(REFUSED_TEXT) }
}

/** Repairs the surface from index `start` to before `end`. Returns whether there was anything to repair. */
function apply(session: Session, reason: string, repair: Repair, start = 0, end = Infinity): boolean {
  const { messages, seqs } = session.project(surface)
  const edits = messages.slice(start, end).flatMap((before, offset) => {
    const message = repair(before)
    return message ? { from: seqs[start + offset]!, to: seqs[start + offset]!, message } : []
  })
  if (edits.length > 0) session.append('surface/replace', { reason, edits })
  return edits.length > 0
}

/** Takes out of the model's view what a provider refuses, since every later request would carry it too. */
export default definePlugin({
  apply(ctx) {
    ctx.on('agent/request-error', ({ agent: { session }, error }) => {
      const { code, message } = describeError(error)
      // What came after the last reply has never been accepted, so it is the first suspect.
      const fresh = session.history.findLastIndex(({ role }) => role === 'assistant') + 1
      let repaired = false
      if (code === 'IMAGE_REJECTED') {
        const [start, end] = /too many|at most|maximum (number )?of/i.test(message) ? [0, fresh] : [fresh, Infinity]
        repaired =
          apply(session, 'image-rejected', withoutImages, start, end) || apply(session, 'image-rejected', withoutImages)
      } else if (code === 'REASONING_REJECTED' && /missing.{0,5}thought.signature/i.test(message)) {
        // Gemini wants its own signature on every call since the last user message, so a new one settles it.
        repaired = session.history.at(-1)?.role === 'tool'
        if (repaired) session.append('user/message', { message: userMessage('Go on.', { source: 'repair' }) })
      } else if (code === 'REASONING_REJECTED') {
        repaired = apply(session, 'reasoning-rejected', withoutReasoning)
      } else if (code === 'INPUT_REFUSED') {
        // Without the person's message there is nothing to answer, so that turn fails.
        const onlyResults = session.history.slice(fresh).every(({ role }) => role === 'tool')
        repaired = apply(session, 'input-refused', withoutContent, fresh) && onlyResults
      }
      return repaired ? 'retry' : undefined
    })
  },
})
