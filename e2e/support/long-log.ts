import { textBlocks, userMessage } from '#core/llm/messages'
import type { EventType, SessionEvent, SessionEventMap } from '#core/session/events'

const WORDS =
  'the total is computed once per item and `cart.ts` rounds it **before** tax so we check each caller'.split(' ')

/** A made-up session of at least `size` events: turns of tool calls, with jobs, to-dos and compactions among them. */
export function longLog(size: number, seed = 1): SessionEvent[] {
  const events: SessionEvent[] = []
  const model = { provider: 'deepseek', id: 'deepseek-flash' }
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below
  const words = (count: number) => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(' ')
  let time = 1_700_000_000_000
  const add = <Type extends EventType>(type: Type, data: SessionEventMap[Type], after = 0) =>
    events.push({ seq: events.length, time: (time += after), type, data } as SessionEvent) - 1
  let [context, firstMessage, steps] = [4000, -1, 0]

  function step(prompt: string | undefined, isLast: boolean) {
    const callId = `call-${++steps}`
    add('step/start', {})
    if (prompt) {
      const seq = add('user/message', { message: userMessage(prompt) })
      if (firstMessage < 0) firstMessage = seq
    }
    if (steps === 1) add('request/header', { model, system: words(500), tools: [] })
    const text = `Step ${steps}: ${words(5 + random(isLast ? 150 : 40))}.`
    const sizes = text.split(/(?= )/).map(({ length }) => length)
    const runs = [{ block: 0, sizes, gaps: sizes.map((_, index) => (index === 0 ? 400 : 20)) }]
    const call = { type: 'tool-call' as const, id: callId, name: 'bash', arguments: '{"command":"npm test"}' }
    const message = { role: 'assistant' as const, content: [...textBlocks(text), ...(isLast ? [] : [call])], model }
    const usage = { input: 400, cacheRead: (context += 400), cacheWrite: 0, output: sizes.length, cost: 0.001 }
    const reply = add(
      'assistant/message',
      { message, finish: isLast ? 'stop' : 'tool-calls', usage, runs },
      400 + 20 * sizes.length,
    )
    if (!isLast) {
      add('tool/call', { callId, name: 'bash', card: 'terminal', title: 'npm test' })
      add('tool/start', { callId })
      if (random(100) === 0) {
        add('job/started', { id: callId, kind: 'command', title: 'npm run build', callId })
        add('job/output', { id: callId, text: words(30) }, 50)
        add('job/ended', { id: callId, status: 'done' }, 50)
      }
      if (random(30) === 0) add('todos/changed', { items: [{ text: words(4), status: 'active' }] })
      const content = textBlocks(`${words(10)}\n`.repeat(1 + random(40)))
      const errorCode = random(200) === 0 ? 'FAILED' : undefined
      add('tool/result', { message: { role: 'tool', callId, name: 'bash', content, errorCode } }, random(3000))
    }
    add('step/end', {})
    return reply
  }

  add('model/selected', { model })
  add('session/titled', { title: `${size} events` })
  while (events.length < size) {
    add('turn/start', {}, random(600_000))
    const length = 1 + random(30)
    let last = 0
    for (let index = 0; index < length; index++) last = step(index === 0 ? words(12) : undefined, index === length - 1)
    add('turn/end', { outcome: 'completed' })
    if (context < 600_000) continue
    const message = userMessage(words(300), { source: 'compaction' })
    add('surface/replace', { reason: 'compaction', edits: [{ from: firstMessage, to: last, message }] })
    context = 5000
  }
  return events
}
