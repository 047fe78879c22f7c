import type { Context } from '#core/kernel/plugin'
import type { Session } from '#core/session/session'

/** Every reply's text, once, for a host that can only append: live chunks leave out the end, which the log supplies. */
export function onReplyText(
  ctx: Context,
  listener: (sessionId: string, kind: 'text' | 'reasoning', text: string) => void,
): void {
  const streamed = new WeakMap<Session, Session['live']>()
  ctx.on('session/live', (session, { kind, text }) => {
    if (kind !== 'text' && kind !== 'reasoning') return
    streamed.set(session, session.live)
    listener(session.id, kind, text)
  })
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'assistant/message') {
      data.message.content.forEach((block, index) => {
        if (block.type === 'tool-call') return
        const rest = block.text.slice(
          streamed.get(session)?.find(({ stream }) => stream === `reply:${index}`)?.text.length,
        )
        if (rest) listener(session.id, block.type, rest)
      })
    }
    if (session.live.length === 0) streamed.delete(session)
  })
}
