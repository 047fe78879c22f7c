import { Context, symbols, type Events, type EventsService } from '@deepseek-ai/cordis'

const OWNER = Symbol('scope')

type Result<Name extends keyof Events> = ReturnType<Events[Name]>

/** The scope that `ctx` registers into; none for a global plugin. */
export function scopeOf(ctx: Context): Scope | undefined {
  return Reflect.get(ctx, OWNER) as Scope | undefined
}

/**
 * A preset's or an agent's share of the process. What is registered through `ctx` applies to this scope and those
 * below it, and is undone by `dispose`. An event sent from here reaches this scope, those above it and global plugins.
 */
export class Scope {
  readonly ctx: Context
  /** The global scope first, this one last. */
  readonly chain: (Scope | undefined)[]
  readonly dispose: () => Promise<void>
  readonly #events: EventsService

  private constructor(parent: Context) {
    const fiber = parent.plugin({ name: 'scope', apply: () => {} })
    this.ctx = fiber.ctx.extend({ [OWNER]: this })
    this.chain = [...(scopeOf(parent)?.chain ?? [undefined]), this]
    this.dispose = fiber.dispose
    // Each `ctx.emit` builds an Error and two proxies; the service underneath does not.
    this.#events = Reflect.get(parent.events, symbols.original) as EventsService
  }

  static async open(parent: Context): Promise<Scope> {
    const scope = new Scope(parent)
    await scope.ctx.fiber.await()
    return scope
  }

  [Context.filter](listenerCtx: Context): boolean {
    return this.chain.includes(scopeOf(listenerCtx))
  }

  /** Tells observers. One that throws is reported and stops neither the others nor the sender. */
  emit<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): void {
    for (const listener of this.#events.dispatch('emit', [this, name, ...args])) {
      try {
        listener(...args)
      } catch (error) {
        console.error(`A listener of ${name} failed:`, error)
      }
    }
  }

  /** Awaits listeners in order, until one returns a value. */
  serial<Name extends keyof Events>(
    name: Name,
    ...args: Parameters<Events[Name]>
  ): Promise<Awaited<Result<Name>> | undefined> {
    return this.#events.serial(this, name, ...args)
  }

  /** Runs listeners around the last argument; each delegates by calling `next`. */
  waterfall<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): Result<Name> {
    return this.#events.waterfall(this, name, ...args) as Result<Name>
  }
}
