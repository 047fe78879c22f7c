import { BridleError, describeError } from '#core/errors'
import { parseJson } from '#core/json'
import type { Context } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import { validate } from '#core/validate'
import { createBirpc } from 'birpc'
import {
  contract,
  type Channel,
  type CheckedInput,
  type ClientFunctions,
  type FeedName,
  type HostFunctions,
  type MethodName,
  type Outcome,
  type Output,
} from '../contract.ts'
import type { Endpoint } from '../define.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    api: Api
  }
}

export type Stop = () => unknown
export type Fail = (error: unknown) => void
type Handler = (input: never, push: (value: unknown) => void, fail: Fail) => unknown

async function outcomeOf(work: () => unknown): Promise<Outcome> {
  try {
    return { value: await work() }
  } catch (error) {
    return { error: describeError(error) }
  }
}

/** Serves the contract. Plugins supply the handlers; hosts supply the channels. */
export class Api {
  readonly #handlers = new Registry<Handler>('API handler')

  method<Name extends MethodName>(
    ctx: Context,
    name: Name,
    handler: (input: CheckedInput<Name>) => Output<Name> | Promise<Output<Name>>,
  ): void {
    this.#handlers.add(ctx, name, handler)
  }

  /** `start` returns the function that stops the feed. `fail` stops it later on, and tells the client why. */
  feed<Name extends FeedName>(
    ctx: Context,
    name: Name,
    start: (input: CheckedInput<Name>, push: (value: Output<Name>) => void, fail: Fail) => Stop,
  ): void {
    this.#handlers.add(ctx, name, start)
  }

  /** Answers one client. Call the result when its channel closes. */
  serve(channel: Channel, hangUp?: () => void): () => void {
    const feeds = new Map<number, Stop>()
    const unsubscribe = (id: number): void => {
      feeds.get(id)?.()
      feeds.delete(id)
    }
    const functions: HostFunctions = {
      call: (name, input) => outcomeOf(() => this.dispatch('method', name, input)),
      subscribe: (id, name, input) =>
        outcomeOf(() => {
          if (client.$closed) return
          unsubscribe(id)
          const fail: Fail = (error) => {
            unsubscribe(id)
            void client.fail.asEvent(id, describeError(error))
          }
          feeds.set(
            id,
            this.dispatch('feed', name, input, (value) => void client.push.asEvent(id, value), fail) as Stop,
          )
        }),
      unsubscribe,
    }
    const client = createBirpc<ClientFunctions, HostFunctions>(functions, {
      post: channel.send,
      on: channel.onMessage,
      serialize: JSON.stringify,
      // birpc would throw on a frame that is `null` or is not JSON. It is dropped, and the host goes on.
      deserialize(text: string): unknown {
        try {
          return parseJson(text) ?? {}
        } catch (error) {
          // Its id is unread, so it cannot be answered, and the client must not wait for ever.
          if (error instanceof BridleError) hangUp?.()
          return {}
        }
      },
      onGeneralError: () => true,
    })
    return () => {
      for (const id of feeds.keys()) unsubscribe(id)
      client.$close()
    }
  }

  /** Checks the input and runs the handler, for a host with a wire format of its own. A feed returns its `Stop`. */
  dispatch(
    kind: Endpoint['kind'],
    name: string,
    input: unknown,
    push: (value: unknown) => void = () => {},
    fail: Fail = () => {},
  ): unknown {
    const handler = this.#handlers.get(name)
    const endpoint: Endpoint | undefined = handler && contract[name as keyof typeof contract]
    if (!handler || endpoint?.kind !== kind) throw new BridleError('NO_ENDPOINT', `This host has no ${kind} "${name}".`)
    return handler(validate(endpoint.input, input, 'BAD_INPUT', name) as never, push, fail)
  }
}
