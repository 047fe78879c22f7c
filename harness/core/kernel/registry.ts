import { BridleError } from '../errors.ts'
import type { Context } from './plugin.ts'
import { scopeOf, type Scope } from './scope.ts'

/** Named things that plugins contribute. An agent's shadow its preset's, which shadow global ones. */
export class Registry<T> {
  readonly #kind: string
  readonly #layers = new Map<Scope | undefined, Map<string, T>>()

  constructor(kind: string) {
    this.#kind = kind
  }

  /** The entry lasts as long as the plugin or scope that `ctx` belongs to. */
  add(ctx: Context, name: string, value: T): () => Promise<void> {
    const scope = scopeOf(ctx)
    return ctx.effect(() => {
      const layer = this.#layers.get(scope) ?? new Map<string, T>()
      if (layer.has(name)) throw new BridleError('DUPLICATE_NAME', `There is already a ${this.#kind} named "${name}".`)
      this.#layers.set(scope, layer.set(name, value))
      return () => {
        layer.delete(name)
        if (layer.size === 0) this.#layers.delete(scope)
      }
    })
  }

  get(name: string, scope?: Scope): T | undefined {
    const owner = scope?.chain.findLast((link) => this.#layers.get(link)?.has(name))
    return this.#layers.get(owner)?.get(name)
  }

  visible(scope?: Scope): Map<string, T> {
    return new Map((scope?.chain ?? [undefined]).flatMap((link) => [...(this.#layers.get(link) ?? [])]))
  }
}
