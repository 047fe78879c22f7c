import { create } from 'zustand'
import { connect, type Client } from '#api/client'
import type { FeedName, Input, MethodName, Output } from '#api/contract'
import { BridleError } from '#api/log'
import { errorText, t } from '../language/translate.ts'
import { attempt } from '../ui/toast.tsx'
import { openChannel, remoteHost } from './channel.ts'

const FIRST_RETRY_MS = 250
/** Each try at another machine is a login there. */
const LAST_RETRY_MS = remoteHost ? 15_000 : 4000

/** `error` is why there is no client, once an attempt has failed. */
export const useConnection = create<{ client?: Client; error?: string }>(() => ({}))

/** Connects, and does so again whenever the connection is lost. */
export async function stayConnected(): Promise<never> {
  for (let wait = FIRST_RETRY_MS; ; wait = Math.min(wait * 2, LAST_RETRY_MS)) {
    try {
      let onClose = (): void => {}
      const closed = new Promise<void>((resolve) => (onClose = resolve))
      const client = connect(await openChannel(onClose))
      useConnection.setState({ client, error: undefined })
      await closed
      useConnection.setState({ client: undefined, error: t('The connection to Bridle was lost.') })
      client.close()
      wait = FIRST_RETRY_MS
    } catch (error) {
      useConnection.setState({ error: errorText(error) })
    }
    await new Promise((resolve) => setTimeout(resolve, wait))
  }
}

/** Runs `listener` now if connected, and after each reconnection. Returns the function that ends this. */
export function onConnect(listener: (client: Client) => void): () => void {
  const { client } = useConnection.getState()
  if (client) listener(client)
  return useConnection.subscribe((now, before) => {
    if (now.client && now.client !== before.client) listener(now.client)
  })
}

export async function call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const { client } = useConnection.getState()
  if (!client) throw new BridleError('DISCONNECTED', t('Bridle is not connected. Try again once it is back.'))
  return client.call(name, input)
}

/** Outlives reconnections. Give `input` as a function to resume from where the feed had got to. */
export function subscribe<Name extends FeedName>(
  name: Name,
  input: Input<Name> | (() => Input<Name>),
  onValue: (value: Output<Name>) => void,
  onError: (error: BridleError) => void = (error) => attempt(Promise.reject(error)),
): () => void {
  let stopFeed: (() => void) | undefined
  const stopRenewing = onConnect((client) => {
    stopFeed = client.subscribe(name, typeof input === 'function' ? input() : input, onValue, (error) => {
      if (error.code !== 'DISCONNECTED') onError(error)
    })
  })
  return () => {
    stopRenewing()
    stopFeed?.()
  }
}
