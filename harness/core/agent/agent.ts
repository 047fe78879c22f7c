import { AsyncLocalStorage } from 'node:async_hooks'
import { BridleError, describeError } from '../errors.ts'
import type { Scope } from '../kernel/scope.ts'
import type { UserMessage } from '../llm/messages.ts'
import type { Delivery, TurnEnd } from '../session/events.ts'
import { endTurn } from '../session/open-work.ts'
import type { Session } from '../session/session.ts'
import type { Loop } from './events.ts'
import { inbox, type InboxItem } from './inbox.ts'

/** Weak, because a pooled socket keeps the context in which it was opened, and would keep a closed agent's log. */
const initiator = new AsyncLocalStorage<WeakRef<Agent>>()

/** The agent whose turn led to the running code, however many awaits and timers ago. */
export function currentAgent(): Agent | undefined {
  return initiator.getStore()?.deref()
}

/** A live session: takes messages, and runs one turn at a time on them. */
export class Agent {
  readonly id: string
  /** Where it works: the project, or its copy in a worktree. */
  readonly cwd: string
  /** What its trust, its rules and its place in lists go by. */
  readonly project: string
  readonly session: Session
  readonly scope: Scope
  readonly #loop: Loop
  readonly #expected = new Set<Promise<unknown>>()
  #work?: Promise<void>
  #controller = new AbortController()
  /** Cleared by a stop or a failure, so that queued messages wait for the person. */
  #awake = false
  #lastTurn?: TurnEnd
  #disposal?: Promise<void>

  constructor(session: Session, scope: Scope, loop: Loop) {
    this.id = session.id
    this.project = session.header.cwd
    this.cwd = session.header.worktree?.cwd ?? this.project
    this.session = session
    this.scope = scope
    this.#loop = loop
  }

  get busy(): boolean {
    return this.#work !== undefined
  }

  /** Whether work that it started in the background has yet to report back. */
  get expecting(): boolean {
    return this.#expected.size > 0
  }

  /** Set once it has begun to close. From then on it starts no turn. */
  get disposal(): Promise<void> | undefined {
    return this.#disposal
  }

  get inbox(): readonly InboxItem[] {
    return this.session.project(inbox)
  }

  /** Whether its history ends with something that the model has not answered. */
  get owesReply(): boolean {
    return (this.session.history.at(-1)?.role ?? 'assistant') !== 'assistant'
  }

  /** Gets a turn of its own, after those already waiting. */
  followup(message: UserMessage): void {
    this.#queue('followup', message)
    this.wake()
  }

  /** Joins the running turn at its next step, or starts one. */
  steer(message: UserMessage): void {
    this.#queue('steer', message)
    this.wake()
  }

  /** Goes along with the next step, whenever that is. */
  inject(message: UserMessage): void {
    this.#queue('inject', message)
  }

  /** News from the runtime. It steers, unless the agent was stopped or failed: then it waits for the person. */
  notify(message: UserMessage): void {
    if (this.#awake) this.steer(message)
    else this.inject(message)
  }

  /** Keeps `settled` waiting for background work, which must `notify` before it resolves and end when the agent stops. */
  expect(work: Promise<unknown>): void {
    const done: Promise<unknown> = Promise.allSettled([work]).then(() => this.#expected.delete(done))
    this.#expected.add(done)
  }

  /** Runs what is queued, or else asks again for a reply that the history still lacks. */
  wake(): void {
    this.#awake = true
    if (!this.#work && (this.#hasMail() || this.owesReply)) this.#start(() => this.#runTurn())
  }

  /** Runs `task` in place of a turn: messages wait for it, and `cancel` stops it. */
  async exclusive<T>(task: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#disposal) throw new BridleError('SESSION_CLOSED', `Session ${this.id} is closed. Open it again.`)
    if (this.#work) throw new BridleError('AGENT_BUSY', 'The agent is working. Wait for it, or stop it first.')
    const { promise, resolve, reject } = Promise.withResolvers<T>()
    this.#start(() => task(this.#controller.signal).then(resolve, reject))
    return promise
  }

  /** Stops the running turn. Queued messages stay queued. */
  cancel(): void {
    if (this.#awake && this.expecting && !this.#work) {
      // The turn that was to follow. Without it, work that was cut short would be shown as completed.
      this.session.append('turn/start', {})
      endTurn(this.session, (this.#lastTurn = { outcome: 'cancelled' }))
    }
    this.#awake = false
    this.#controller.abort(new BridleError('CANCELLED', 'The turn was stopped.'))
    this.scope.emit('agent/cancelled', this)
  }

  /** Resolves when nothing is running, with the end of the last turn that ran in this process. */
  async idle(): Promise<TurnEnd | undefined> {
    while (this.#work) await this.#work
    return this.#lastTurn
  }

  /** Like `idle`, but it also waits for expected work and the turns that this leads to, until one does not complete. */
  async settled(): Promise<TurnEnd | undefined> {
    while (this.#work || (this.#awake && this.expecting)) await (this.#work ?? Promise.race(this.#expected))
    return this.#lastTurn
  }

  /** Stops the agent, waits for that, and undoes everything in its scope. */
  dispose(): Promise<void> {
    return (this.#disposal ??= Promise.resolve().then(async () => {
      try {
        this.cancel()
        await this.idle()
        await this.scope.serial('agent/disposing', this)
      } finally {
        await this.scope.dispose()
        this.session.close()
      }
    }))
  }

  #queue(delivery: Delivery, message: UserMessage): void {
    this.session.append('inbox/queued', { delivery, message })
  }

  #hasMail(): boolean {
    return this.inbox.some(({ delivery }) => delivery !== 'inject')
  }

  #start(first: () => Promise<void>): void {
    if (this.#disposal) return
    this.#controller = new AbortController()
    const drive = async (): Promise<void> => {
      await first()
      while (this.#awake && !this.#disposal && this.#hasMail()) {
        this.#controller = new AbortController()
        await this.#runTurn()
      }
      this.#work = undefined
      this.scope.emit('agent/status', this)
    }
    // Deferred, so that `busy` is true before any listener can send another message.
    this.#work = Promise.resolve().then(() => initiator.run(new WeakRef(this), drive))
    this.scope.emit('agent/status', this)
  }

  async #runTurn(): Promise<void> {
    const { signal } = this.#controller
    const fail = (error: unknown): TurnEnd => {
      this.#awake = false
      return { outcome: 'failed', error: describeError(error) }
    }
    try {
      this.session.append('turn/start', {})
      this.#lastTurn = await this.#loop.runTurn(this, signal).then(
        (): TurnEnd => ({ outcome: 'completed' }),
        (error: unknown): TurnEnd => (signal.aborted ? { outcome: 'cancelled' } : fail(error)),
      )
      endTurn(this.session, this.#lastTurn)
      this.session.commit()
    } catch (error) {
      this.#lastTurn = fail(error)
    }
  }
}
