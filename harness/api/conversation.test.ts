import { expect, test } from 'vitest'
import { conversation, textItems } from './conversation.ts'
import { textBlocks, userMessage, type EventType, type SessionEvent } from './log.ts'

function fold(entries: [string, object?][], extra: EventType[] = []) {
  const projection = conversation(extra)
  const events = entries.map(([type, data = {}], seq) => ({ seq, time: seq * 10, type, data }) as SessionEvent)
  return events.reduce(projection.apply, projection.init({ id: 's', cwd: '/', preset: 'standard', createdAt: 0 }))
}

const reply = (...content: object[]): [string, object] => [
  'assistant/message',
  { message: { role: 'assistant', content }, usage: { input: 5, cacheRead: 1, cacheWrite: 0, output: 2 } },
]
const call = (callId: string, parentId?: string): [string, object] => [
  'tool/call',
  { callId, name: 'bash', card: 'terminal', title: callId, parentId },
]
const result = (callId: string, errorCode?: string): [string, object] => [
  'tool/result',
  { message: { callId, name: 'bash', content: textBlocks('out'), errorCode } },
]
const asks = (id: string) => ({ type: 'tool-call', id, name: 'bash', arguments: '{"command":"ls"}' })

test('a turn shows what was said and done, leaves out context, and sums its usage', () => {
  const { items } = fold([
    ['turn/start'],
    ['user/message', { message: userMessage('Today is…', { source: 'date', key: 'date' }) }],
    ['user/message', { message: userMessage('Go') }],
    reply({ type: 'reasoning', text: 'Hm' }, { type: 'text', text: ' ' }, asks('a')),
    call('a'),
    ['tool/start', { callId: 'a' }],
    result('a'),
    ['user/message', { message: userMessage('A job ended', { source: 'jobs' }) }],
    reply({ type: 'text', text: 'Done' }),
    ['turn/end', { outcome: 'completed' }],
  ])
  expect(items).toMatchObject([
    { kind: 'user' },
    { kind: 'reasoning', text: 'Hm' },
    { kind: 'tool', state: 'done', arguments: '{"command":"ls"}', startedAt: 50 },
    { kind: 'notice' },
    { kind: 'text', text: 'Done' },
    { kind: 'turn-end', answer: 'Done', duration: 90, resumable: false, usage: { input: 10, output: 4 } },
  ])
})

test('nested calls stay under their parent while its neighbours run', () => {
  const { items } = fold([
    call('a'),
    call('b'),
    call('a1', 'a'),
    call('b1', 'b'),
    call('a2', 'a'),
    call('a1x', 'a1'),
    result('a1', 'DENIED'),
  ])
  expect(items.map((item) => item.kind === 'tool' && `${item.depth} ${item.callId} ${item.state}`)).toEqual([
    '0 a pending',
    '1 a1 failed',
    '2 a1x pending',
    '1 a2 pending',
    '0 b pending',
    '1 b1 pending',
  ])
})

test('a call that a crash kept from starting is still shown, and the turn can go on', () => {
  const { items } = fold([
    ['turn/start'],
    reply(asks('a')),
    result('a', 'TOOL_NOT_STARTED'),
    ['turn/end', { outcome: 'interrupted' }],
  ])
  expect(items).toMatchObject([
    { kind: 'tool', name: 'bash', arguments: '{"command":"ls"}', result: { errorCode: 'TOOL_NOT_STARTED' } },
    { kind: 'turn-end', outcome: 'interrupted', resumable: true },
  ])
})

test('other events become items only when they are asked for', () => {
  const log: [string, object][] = [['session/titled', { title: 'T' }]]
  expect(fold(log).items).toEqual([])
  expect(fold(log, ['session/titled']).items).toMatchObject([{ kind: 'event', event: { data: { title: 'T' } } }])
})

test('streaming text has the key that it will have once it is logged', () => {
  const first = reply({ type: 'text', text: 'One' })
  const [streaming] = textItems(fold([first]).replies, 1, { kind: 'text', text: 'Tw', seq: -1, time: 0 })
  const { items } = fold([first, reply({ type: 'reasoning', text: 'Hm' }, { type: 'text', text: 'Two' })])
  expect(items.filter(({ key }) => key === streaming!.key)).toMatchObject([{ text: 'Two' }])
})
