import { createBirpc } from 'birpc'
import { BridleError, type ErrorInfo } from '#core/errors'
import type {
  Channel,
  ClientFunctions,
  FeedName,
  HostFunctions,
  Input,
  MethodName,
  Outcome,
  Output,
} from './contract.ts'

export interface Client {
  /** Rejects with the host's `BridleError`. */
  call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Output<Name>>
  /** Returns the function that ends the subscription. */
  subscribe<Name extends FeedName>(
    name: Name,
    input: Input<Name>,
    onValue: (value: Output<Name>) => void,
    onError: (error: BridleError) => void,
  ): () => void
  /** Call when the channel has gone: it fails the calls that are still waiting. */
  close(): void
}

export function connect(channel: Channel): Client {
  const listeners = new Map<number, { onValue(value: unknown): void; onError(error: BridleError): void }>()
  function fail(id: number, { code, message }: ErrorInfo): void {
    const listener = listeners.get(id)
    listeners.delete(id)
    listener?.onError(new BridleError(code, message))
  }
  let lastId = 0
  const host = createBirpc<HostFunctions, ClientFunctions>(
    { push: (id, value) => listeners.get(id)?.onValue(value), fail },
    { post: channel.send, on: channel.onMessage, serialize: JSON.stringify, deserialize: JSON.parse, timeout: -1 },
  )
  const unwrap = async (answer: Promise<Outcome>): Promise<unknown> => {
    const { value, error } = await answer.catch((): Outcome => ({
      error: { code: 'DISCONNECTED', message: 'The connection to Bridle was lost.' },
    }))
    if (error) throw new BridleError(error.code, error.message)
    return value
  }
  return {
    call: <Name extends MethodName>(name: Name, input: Input<Name>) =>
      unwrap(host.call(name, input)) as Promise<Output<Name>>,
    subscribe(name, input, onValue, onError) {
      const id = ++lastId
      listeners.set(id, { onValue, onError })
      unwrap(host.subscribe(id, name, input)).catch((error: BridleError) => fail(id, error))
      return () => {
        if (listeners.delete(id) && !host.$closed) void host.unsubscribe.asEvent(id)
      }
    },
    close: () => host.$close(),
  }
}
