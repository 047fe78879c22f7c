import type { DeltaRun } from '../session/events.ts'
import type { LiveChunk } from '../session/live.ts'
import { replyTooLarge } from './llm-error.ts'
import type { FinishReason, Opaque, ReplyBlock, Usage } from './messages.ts'

interface Draft {
  type: ReplyBlock['type']
  text: string
  /** What has arrived since the last `drain`. */
  fresh: string
  id?: string
  name?: string
  opaque?: Opaque
}

type Key = number | string

/** The longest replies that models write are about 400,000 tokens. */
const LIMITS = { characters: 8_000_000, deltas: 1_000_000, blocks: 2000, 'changes of block': 100_000 }

function assertWithin(limit: keyof typeof LIMITS, amount: number): void {
  if (amount > LIMITS[limit]) throw replyTooLarge(`${LIMITS[limit].toLocaleString('en')} ${limit}`)
}

/** Assembles a streamed answer. Adapters call it once a delta, so it allocates next to nothing. */
export class Reply {
  usage?: Usage
  finish?: FinishReason
  opaque?: Opaque
  runs: DeltaRun[] = []
  readonly #drafts: Draft[] = []
  readonly #keys = new Map<Key, number>()
  #lastDeltaAt = Date.now()
  #characters = 0
  #deltas = 0

  /** Whether there is more than reasoning and white space. */
  get answers(): boolean {
    return this.#drafts.some(({ type, text }) => type === 'tool-call' || (type === 'text' && /\S/.test(text)))
  }

  text(delta: string): void {
    if (delta) this.#add(this.#continue('text'), delta)
  }

  reasoning(delta: string): void {
    if (delta) this.#add(this.#continue('reasoning'), delta)
  }

  /** `key` tells the calls of one reply apart. An empty id or name never erases a known one. */
  toolCall(key: Key, part: { id?: string | null; name?: string | null; arguments?: string | null }): void {
    const draft = this.#drafts[this.block(key, 'tool-call', part.arguments ?? '')]!
    draft.id ||= part.id ?? undefined
    draft.name ||= part.name ?? undefined
  }

  /** For formats that number their blocks. Returns the block's place in the reply. */
  block(key: Key, type: Draft['type'], delta: string): number {
    if (!this.#keys.has(key)) this.#keys.set(key, this.#open(type))
    const index = this.#keys.get(key)!
    if (delta) this.#add(index, delta)
    return index
  }

  /** Gives a block its final text, which a signature may depend on, whatever the deltas were. */
  settle(key: Key, type: Draft['type'], text: string | undefined, opaque: Opaque | undefined): void {
    const index = this.block(key, type, '')
    const draft = this.#drafts[index]!
    draft.opaque = opaque
    if (text === undefined || text === draft.text) return
    this.runs = this.runs.filter(({ block }) => block !== index)
    this.#characters -= draft.text.length
    draft.text = ''
    this.#add(index, text)
  }

  /** The text that has arrived since the last call, for live views. */
  drain(): LiveChunk[] {
    return this.#drafts.flatMap((draft, index) => {
      const { type: kind, fresh: text, name } = draft
      draft.fresh = ''
      return text ? { stream: `reply:${index}`, kind, name, text } : []
    })
  }

  /** The finished blocks. A call whose id is missing, repeated or `taken` gets a new one. */
  blocks(taken: ReadonlySet<string> = new Set()): ReplyBlock[] {
    const given = new Set<string>()
    return this.#drafts.map(({ type, text, id, name, opaque }): ReplyBlock => {
      const whole = text.toWellFormed()
      if (type !== 'tool-call') return { type, text: whole, ...(opaque && { opaque }) }
      const usable = id?.isWellFormed() && !taken.has(id) && !given.has(id)
      const unique = id && usable ? id : `call_${crypto.randomUUID().replaceAll('-', '')}`
      given.add(unique)
      return { type, id: unique, name: name?.toWellFormed() || 'unnamed', arguments: whole, ...(opaque && { opaque }) }
    })
  }

  #open(type: Draft['type']): number {
    assertWithin('blocks', this.#drafts.length + 1)
    return this.#drafts.push({ type, text: '', fresh: '' }) - 1
  }

  #continue(type: 'text' | 'reasoning'): number {
    return this.#drafts.at(-1)?.type === type ? this.#drafts.length - 1 : this.#open(type)
  }

  #add(block: number, delta: string): void {
    assertWithin('characters', (this.#characters += delta.length))
    assertWithin('deltas', ++this.#deltas)
    assertWithin('changes of block', this.runs.length)
    const draft = this.#drafts[block]!
    draft.text += delta
    draft.fresh += delta
    if (this.runs.at(-1)?.block !== block) this.runs.push({ block, sizes: [], gaps: [] })
    const run = this.runs.at(-1)!
    const now = Date.now()
    run.sizes.push(delta.length)
    run.gaps.push(Math.max(0, now - this.#lastDeltaAt))
    this.#lastDeltaAt = now
  }
}
