import { useEffect, useState } from 'react'
import type { FeedName, Input, MethodName, Output } from '#api/contract'
import type { BridleError } from '#api/log'
import { onConnect, subscribe } from './connection.ts'

/** Loading while it has neither. */
interface Answer<Value> {
  data?: Value
  error?: BridleError
}

/** Calls a method when its input changes, on `reload` and after a reconnection. With no input it waits. */
export function useQuery<Name extends MethodName>(
  name: Name,
  input: Input<Name> | undefined,
): Answer<Output<Name>> & { reload(): void } {
  const key = JSON.stringify(input) as string | undefined
  const [answer, setAnswer] = useState<Answer<Output<Name>> & { key?: string }>({})
  const [round, setRound] = useState(0)
  useEffect(() => {
    if (key === undefined) return undefined
    let current = true
    const stop = onConnect((client) => {
      client.call(name, JSON.parse(key) as Input<Name>).then(
        (data) => current && setAnswer({ key, data }),
        (error: BridleError) => current && setAnswer({ key, error }),
      )
    })
    return () => {
      current = false
      stop()
    }
  }, [name, key, round])
  return { ...(answer.key === key && answer), reload: () => setRound((last) => last + 1) }
}

/** The last value of a feed. With no input it waits. */
export function useFeed<Name extends FeedName>(name: Name, input: Input<Name> | undefined): Answer<Output<Name>> {
  const key = JSON.stringify(input) as string | undefined
  const [answer, setAnswer] = useState<Answer<Output<Name>> & { key?: string }>({})
  useEffect(() => {
    if (key === undefined) return undefined
    return subscribe(
      name,
      JSON.parse(key) as Input<Name>,
      (data) => setAnswer({ key, data }),
      (error) => setAnswer({ key, error }),
    )
  }, [name, key])
  return answer.key === key ? answer : {}
}
