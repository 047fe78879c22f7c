import type { Agent } from '#core/agent/agent'

interface Claim {
  group: string
  admit(): void
}

/** Lets the first few agents of each group run, and queues the others in order. */
export class TurnSlots {
  readonly #limit: number
  readonly #claims = new Map<Agent, Claim>()

  constructor(limit: number) {
    this.#limit = limit
  }

  /** Resolves when the agent may run, or `signal` aborts. The place is the agent's until `release`. */
  async acquire(agent: Agent, group: string, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return
    const { promise, resolve } = Promise.withResolvers<unknown>()
    this.#claims.set(agent, { group, admit: () => resolve(undefined) })
    this.#admit(group)
    signal.addEventListener('abort', resolve)
    await promise
    signal.removeEventListener('abort', resolve)
  }

  release(agent: Agent): void {
    const claim = this.#claims.get(agent)
    this.#claims.delete(agent)
    if (claim) this.#admit(claim.group)
  }

  #admit(group: string): void {
    const queue = this.#claims.values().filter((claim) => claim.group === group)
    for (const claim of queue.take(this.#limit)) claim.admit()
  }
}
