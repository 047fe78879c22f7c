import { textOf } from '#core/llm/messages'
import type { Projection } from '#core/session/events'

/** `MODE:HASH`, where MODE is octal permissions or `link`. A file too large to keep has a stamp for its hash. */
export type Version = string

/** A side is absent where the file did not exist. */
export interface Span {
  before?: Version
  after?: Version
}

export interface Change extends Span {
  /** Relative to the project, with forward slashes. */
  path: string
  /** Another agent, a background job or the person may have made it. */
  unsure?: true
}

export interface FilesChanged {
  /** `command`: seen in the folder after one ran. `kept`: left in place by turns that were rewound. */
  by: 'tool' | 'command' | 'person' | 'kept'
  changes: Change[]
  callId?: string
  /** For the person's changes: what they did. */
  label?: string
  /** The start of the turn that this is part of. The projection fills it in, except for the person's changes. */
  turn?: number
  /** The start of the first turn that this takes back. */
  rewoundTo?: number
  /** The seq of the event that this takes back. */
  undoes?: number
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** Also in the logs of the agent's ancestors that share its folder. */
    'files/changed': FilesChanged
    /** The whole project, before a turn's first command. */
    'files/checkpoint': { tree: string }
    /** Changes in this turn may have gone unrecorded. */
    'files/unwatched': { reason: string }
  }
}

interface Turn {
  /** The seq of its start. */
  seq: number
  /** The first line of the message that opened it. */
  title: string
  /** The seq of the person's first message in it. */
  opener?: number
  unwatched?: string
}

export interface Batch extends FilesChanged {
  seq: number
}

export interface FileHistory {
  turns: Turn[]
  /** Replaced, never changed in place. */
  batches: readonly Batch[]
  checkpoints: { seq: number; tree: string }[]
}

export const fileHistory: Projection<FileHistory> = {
  init: () => ({ turns: [], batches: [], checkpoints: [] }),
  apply(state, { type, data, seq }) {
    const turn = state.turns.at(-1)
    if (type === 'turn/start') state.turns.push({ seq, title: '' })
    else if (type === 'user/message' && turn && !turn.opener && !data.message.key) {
      const { label, content, source } = data.message
      turn.title = label ?? textOf(content).trim().slice(0, 80).split('\n')[0]!
      if (source === 'person') turn.opener = seq
    } else if (type === 'files/changed')
      state.batches = [
        ...state.batches,
        { ...data, seq, turn: data.by === 'tool' || data.by === 'command' ? turn?.seq : data.turn },
      ]
    else if (type === 'files/checkpoint') state.checkpoints.push({ seq, tree: data.tree })
    else if (type === 'files/unwatched' && turn) turn.unwatched = data.reason
    // A subagent that starts from a copy of its parent's log has changed nothing yet.
    else if (type === 'session/forked' && data.child) state.batches = []
    return state
  },
  copy: ({ turns, batches, checkpoints }) => ({
    turns: [...turns.slice(0, -1), ...turns.slice(-1).map((turn) => ({ ...turn }))],
    batches,
    checkpoints: [...checkpoints],
  }),
}

export interface ChangedFile {
  path: string
  /** Oldest first. Between two of them, someone else changed the file. */
  spans: Span[]
  unsure?: true
}

/** What the batches (of one turn) did to each file, by path. A file that they put back as it was is left out. */
export function netChanges(batches: readonly FilesChanged[], turn?: number): ChangedFile[] {
  const counted = turn === undefined ? batches : batches.filter((batch) => batch.turn === turn)
  const files = new Map<string, ChangedFile>()
  for (const { path, before, after, unsure } of counted.flatMap(({ changes }) => changes)) {
    const file = files.get(path) ?? { path, spans: [] }
    const last = file.spans.at(-1)
    const span = { before: last && last.after === before ? file.spans.pop()!.before : before, after }
    if (span.before !== span.after) file.spans.push(span)
    if (unsure) file.unsure = true
    if (file.spans.length > 0) files.set(path, file)
    else files.delete(path)
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1))
}
