import type { ErrorInfo } from '../errors.ts'
import type {
  AssistantMessage,
  FinishReason,
  Message,
  ModelRef,
  ReplyBlock,
  RequestHeader,
  ToolMessage,
  Usage,
  UserMessage,
} from '../llm/messages.ts'
import type { CardKind, CardView } from '../tools/cards.ts'

/** A checkout of the project's repository, with a branch of its own. */
export interface WorktreeRef {
  root: string
  /** The project's folder within it. */
  cwd: string
  branch: string
}

/** What is fixed when a session is made. */
export interface SessionHeader {
  id: string
  /** The project. The agent works here unless it has a worktree. */
  cwd: string
  worktree?: WorktreeRef
  preset: string
  createdAt: number
  /** The session whose agent started this one. */
  parentId?: string
}

/** Consecutive deltas of one block: the length of each, and the milliseconds that passed before it. */
export interface DeltaRun {
  block: number
  sizes: number[]
  gaps: number[]
}

export type Delivery = 'followup' | 'steer' | 'inject'

export interface TurnEnd {
  /** `interrupted`: the process died. `forked`: this copy was cut in mid-turn. */
  outcome: 'completed' | 'cancelled' | 'failed' | 'interrupted' | 'forked'
  error?: ErrorInfo
}

/** Puts `message` in place of the surface nodes from seq `from` to seq `to`, both included. It keeps `from` as its seq. */
export interface SurfaceEdit {
  from: number
  to: number
  message: Message
}

/** Plugins add their own types by declaration merging, and announce them with `sessions.define`. */
export interface SessionEventMap {
  /** `child`: the copy is a subagent, with a task of its own. */
  'session/forked': { from: string; child?: true }
  'session/titled': { title: string }
  'session/archived': { archived: boolean }
  /** The project's folder is somewhere else from here on. The header has the latest. */
  'session/moved': { from: string; to: string }
  'model/selected': { model: ModelRef }
  'inbox/queued': { delivery: Delivery; message: UserMessage }
  'inbox/dropped': { id: string }
  'turn/start': Record<string, never>
  'turn/end': TurnEnd
  'step/start': Record<string, never>
  'step/end': Record<string, never>
  'request/header': RequestHeader
  /** A failed attempt. What had arrived is kept for replay, and never reaches the model. */
  'request/error': { error: ErrorInfo; partial: ReplyBlock[]; usage?: Usage; runs: DeltaRun[] }
  'user/message': { message: UserMessage }
  'assistant/message': { message: AssistantMessage; finish: FinishReason; usage?: Usage; runs: DeltaRun[] }
  /** A call enters the pipeline. One made by another call has `parentId` and its own `arguments`. */
  'tool/call': { callId: string; name: string; card: CardKind; title: string; parentId?: string; arguments?: string }
  /** Stored before the tool runs: without it, the call surely did nothing. */
  'tool/start': { callId: string }
  'tool/result': { message: ToolMessage; view?: CardView; parentId?: string }
  /** What a request outside the history cost, such as one for a title. */
  'usage/aside': { purpose: string; usage: Usage }
  'surface/replace': { reason: string; edits: SurfaceEdit[] }
}

export type EventType = keyof SessionEventMap

export type SessionEvent<Type extends EventType = EventType> = {
  [T in Type]: {
    /** The event's index in its session, from 0. */
    readonly seq: number
    readonly time: number
    readonly type: T
    readonly data: Readonly<SessionEventMap[T]>
    /** A reader that does not know the type may skip the event. */
    readonly ignorable?: true
  }
}[Type]

/** State folded from the log. `apply` may change the state in place, and returns it. */
export interface Projection<State> {
  init(header: SessionHeader): State
  apply(state: State, event: SessionEvent): State
  /** An equal state that `apply` on the original leaves alone. With it, a replay seeks from snapshots and not from 0. */
  copy?(state: State): State
}

export const CORE_EVENT_TYPES: EventType[] = [
  'session/forked',
  'session/titled',
  'session/archived',
  'session/moved',
  'model/selected',
  'inbox/queued',
  'inbox/dropped',
  'turn/start',
  'turn/end',
  'step/start',
  'step/end',
  'request/header',
  'request/error',
  'user/message',
  'assistant/message',
  'tool/call',
  'tool/start',
  'tool/result',
  'usage/aside',
  'surface/replace',
]

/** The data of the most recent event of one type. */
export function latest<Type extends EventType>(type: Type): Projection<Readonly<SessionEventMap[Type]> | undefined> {
  return {
    init: () => undefined,
    apply: (state, event) => (event.type === type ? (event.data as SessionEventMap[Type]) : state),
  }
}
