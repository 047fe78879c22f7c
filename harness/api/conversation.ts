import type { ContentBlock, ModelRef, Usage, UserMessage } from '#core/llm/messages'
import type { EventType, Projection, SessionEvent, SessionEventMap, TurnEnd } from '#core/session/events'
import type { CardKind, CardView } from '#core/tools/cards'
import { splitMarkdown } from './split-markdown.ts'

interface Item {
  /** Unique in the session. Streaming text has the key that it will have once it is logged. */
  key: string
  /** The event that made the item. */
  seq: number
  time: number
}

export interface UserItem extends Item {
  /** A `notice` is a message that a plugin, not a person, sent to the model. */
  kind: 'user' | 'notice'
  message: UserMessage
}

export interface TextItem extends Item {
  kind: 'text' | 'reasoning'
  text: string
}

export interface ToolItem extends Item {
  kind: 'tool'
  callId: string
  name: string
  card: CardKind
  title: string
  arguments: string
  /** How many calls this one is nested in. */
  depth: number
  /** `pending` until it is allowed to run. */
  state: 'pending' | 'running' | 'done' | 'failed'
  startedAt?: number
  result?: { content: ContentBlock[]; errorCode?: string; view?: CardView; time: number }
}

export interface TurnEndItem extends Item, TurnEnd {
  kind: 'turn-end'
  /** The seq of the turn's start. */
  startSeq: number
  duration: number
  usage: Required<Usage>
  model?: ModelRef
  /** The text of the turn's last reply. */
  answer: string
  /** The model still owes a reply, so waking the agent goes on with the work. */
  resumable: boolean
}

export interface EventItem extends Item {
  kind: 'event'
  event: SessionEvent
}

export type ConversationItem = UserItem | TextItem | ToolItem | TurnEndItem | EventItem

export interface Conversation {
  /** The list changes in place, but an item never does: it is replaced. */
  items: ConversationItem[]
  /** How many replies are logged. */
  replies: number
  owesReply: boolean
  openCalls: Map<string, ToolItem>
  /** The arguments of the last reply's calls, by id. */
  arguments: Map<string, string>
  turn: Pick<TurnEndItem, 'startSeq' | 'time' | 'usage' | 'model' | 'answer'>
}

function newTurn(startSeq: number, time: number): Conversation['turn'] {
  return { startSeq, time, usage: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 }, answer: '' }
}

/** The items for one block of a reply. Long text becomes several, so that a list can draw only those in view. */
export function textItems(reply: number, block: number, { kind, text, seq, time }: Omit<TextItem, 'key'>): TextItem[] {
  if (!/\S/.test(text)) return []
  const parts = kind === 'text' ? splitMarkdown(text) : [text]
  return parts.map((part, index) => ({ kind, key: `reply:${reply}:${block}:${index}`, seq, time, text: part }))
}

function addReply(state: Conversation, { seq, time, data }: SessionEvent<'assistant/message'>): void {
  const { turn } = state
  state.arguments.clear()
  turn.answer = ''
  turn.model = data.message.model
  data.message.content.forEach((block, index) => {
    if (block.type === 'tool-call') state.arguments.set(block.id, block.arguments)
    else state.items.push(...textItems(state.replies, index, { kind: block.type, text: block.text, seq, time }))
    if (block.type === 'text') turn.answer += block.text
  })
  state.replies++
  state.owesReply = state.arguments.size > 0
  for (const part of ['input', 'cacheRead', 'cacheWrite', 'output', 'cost'] as const) {
    turn.usage[part] += data.usage?.[part] ?? 0
  }
}

/** A nested call goes after its parent's other descendants, even when a neighbour of the parent came between. */
function addCall(state: Conversation, { seq, time }: SessionEvent, call: SessionEventMap['tool/call']): void {
  const { items, openCalls } = state
  const { callId, name, card, title, parentId = '' } = call
  const parent = openCalls.get(parentId)
  const item: ToolItem = {
    kind: 'tool',
    key: `call:${seq}`,
    seq,
    time,
    callId,
    name,
    card,
    title,
    arguments: call.arguments ?? state.arguments.get(callId) ?? '',
    depth: parent ? parent.depth + 1 : 0,
    state: 'pending',
  }
  let place = parent ? items.lastIndexOf(parent) + 1 : items.length
  for (let next = items[place]; next?.kind === 'tool' && next.depth >= item.depth;) next = items[++place]
  items.splice(place, 0, item)
  openCalls.set(callId, item)
}

function changeCall({ items, openCalls }: Conversation, callId: string, changes: Partial<ToolItem>): void {
  const before = openCalls.get(callId)
  if (!before) return
  const after = { ...before, ...changes }
  items[items.lastIndexOf(before)] = after
  if (after.result) openCalls.delete(callId)
  else openCalls.set(callId, after)
}

function apply(state: Conversation, event: SessionEvent): void {
  const { seq, time } = event
  switch (event.type) {
    case 'turn/start':
      state.turn = newTurn(seq, time)
      break
    case 'user/message': {
      const { message } = event.data
      state.owesReply = true
      // Context, such as the date, is for the model alone.
      if (message.key !== undefined) break
      state.items.push({
        kind: message.source === 'person' ? 'user' : 'notice',
        key: `message:${seq}`,
        seq,
        time,
        message,
      })
      break
    }
    case 'assistant/message':
      addReply(state, event)
      break
    case 'tool/call':
      addCall(state, event, event.data)
      break
    case 'tool/start':
      changeCall(state, event.data.callId, { state: 'running', startedAt: time })
      break
    case 'tool/result': {
      const { callId, name, content, errorCode } = event.data.message
      // A call that a stop or a crash kept out of the pipeline has a result and nothing else.
      if (!state.openCalls.has(callId)) addCall(state, event, { callId, name, card: 'generic', title: '' })
      const result = { content, errorCode, view: event.data.view, time }
      changeCall(state, callId, { state: errorCode ? 'failed' : 'done', result })
      break
    }
    case 'turn/end': {
      const { turn } = state
      state.items.push({
        ...turn,
        ...event.data,
        kind: 'turn-end',
        key: `end:${seq}`,
        seq,
        time,
        duration: time - turn.time,
        resumable: state.owesReply,
      })
      break
    }
    default:
  }
}

/** What a person sees of a log. Each event of the `extra` types becomes an item too, for its own feature to draw. */
export function conversation(extra: Iterable<EventType> = []): Projection<Conversation> {
  const shown = new Set(extra)
  return {
    init: ({ createdAt }) => ({
      items: [],
      replies: 0,
      owesReply: false,
      openCalls: new Map(),
      arguments: new Map(),
      turn: newTurn(0, createdAt),
    }),
    apply(state, event) {
      apply(state, event)
      const { seq, time } = event
      if (shown.has(event.type)) state.items.push({ kind: 'event', key: `event:${seq}`, seq, time, event })
      return state
    },
    copy: (state) => ({
      ...state,
      items: state.items.slice(),
      openCalls: new Map(state.openCalls),
      arguments: new Map(state.arguments),
      turn: { ...state.turn, usage: { ...state.turn.usage } },
    }),
  }
}
