import type { DeltaRun } from '../session/events.ts'
import type { LiveChunk } from '../session/live.ts'
import type { FinishReason, ReplyBlock, Usage } from './messages.ts'

interface Draft {
  type: ReplyBlock['type']
  text: string
  /** What has arrived since the last `drain`. */
  fresh: string
  id?: string
  name?: string
  signature?: string
}

/** Assembles a streamed answer. Adapters call it once a delta, so it allocates next to nothing. */
export class Reply {
  usage?: Usage
  finish?: FinishReason
  readonly runs: DeltaRun[] = []
  readonly #drafts: Draft[] = []
  readonly #calls = new Map<number | string, number>()
  #lastDeltaAt = Date.now()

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

  /** Ends the current reasoning block with the provider's signature. */
  sign(signature: string): void {
    this.#drafts[this.#continue('reasoning')]!.signature = signature
  }

  /** `key` tells the calls of one reply apart. An empty id or name never erases a known one. */
  toolCall(key: number | string, part: { id?: string | null; name?: string | null; arguments?: string | null }): void {
    if (!this.#calls.has(key)) this.#calls.set(key, this.#open('tool-call'))
    const index = this.#calls.get(key)!
    const draft = this.#drafts[index]!
    draft.id ||= part.id ?? undefined
    draft.name ||= part.name ?? undefined
    if (part.arguments) this.#add(index, part.arguments)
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
    return this.#drafts.map(({ type, text, id, name, signature }): ReplyBlock => {
      const whole = text.toWellFormed()
      if (type === 'text') return { type, text: whole }
      if (type === 'reasoning') return { type, text: whole, ...(signature && { signature }) }
      const usable = id?.isWellFormed() && !taken.has(id) && !given.has(id)
      const unique = id && usable ? id : `call_${crypto.randomUUID().replaceAll('-', '')}`
      given.add(unique)
      return { type, id: unique, name: name?.toWellFormed() || 'unnamed', arguments: whole }
    })
  }

  #open(type: Draft['type']): number {
    return this.#drafts.push({ type, text: '', fresh: '' }) - 1
  }

  #continue(type: 'text' | 'reasoning'): number {
    const last = this.#drafts.at(-1)
    return last?.type === type && !last.signature ? this.#drafts.length - 1 : this.#open(type)
  }

  #add(block: number, delta: string): void {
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
