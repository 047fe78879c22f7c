import type { CallReply, GuestCall } from '../code.ts'

/** The only ways out of the isolate. Nothing but strings and numbers crosses. */
export interface GuestHost {
  print(text: string): void
  call(id: number, name: string, input: string): void
  timer(id: number, ms: number): void
  finish(returned: string | undefined): void
  fail(description: string): void
}

export interface GuestApi {
  run(body: () => Promise<unknown>): void
  /** Takes the JSON of a `CallReply`. */
  deliver(json: string): void
  describe(thrown: unknown): string
}

/** Runs inside QuickJS. It is sent there as text, so it can use nothing around it. */
export function guestMain(host: GuestHost, globals?: (call: GuestCall) => object): GuestApi {
  const waiting = new Map<number, (reply: CallReply) => void>()
  let lastId = 0

  const describe = (thrown: unknown): string =>
    thrown instanceof Error ? `${thrown.name}: ${thrown.message}\n${thrown.stack}` : `Uncaught ${show(thrown)}`

  function plain(_key: string, value: unknown): unknown {
    if (value instanceof Map) return Object.fromEntries(value)
    if (value instanceof Set) return [...value]
    return value instanceof Error || typeof value === 'bigint' ? String(value) : value
  }

  function show(value: unknown): string {
    if (value instanceof Error) return value.toString()
    if (typeof value !== 'object') return String(value as string)
    if (value instanceof Promise) return '[a promise: await it]'
    try {
      return JSON.stringify(value, plain)
    } catch {
      return '[a circular value]'
    }
  }

  const call: GuestCall = (name, input) => {
    // Made now, while the stack still shows the program's line.
    const failure = new Error()
    return new Promise((resolve, reject) => {
      host.call(++lastId, name, JSON.stringify(input ?? {}))
      waiting.set(lastId, ({ value, error }) => (error ? reject(Object.assign(failure, error)) : resolve(value)))
    })
  }

  const log = (...values: unknown[]): void => host.print(`${values.map(show).join(' ')}\n`)
  const tool = (_: object, name: string | symbol): unknown =>
    typeof name === 'symbol' || name === 'then' ? undefined : (input: unknown) => call(`tools.${name}`, input)

  Object.assign(globalThis, globals?.(call), {
    tools: new Proxy({}, { get: tool }),
    console: { log, info: log, warn: log, error: log, debug: log },
    setTimeout(callback: () => void, ms: unknown): number {
      waiting.set(++lastId, () => callback())
      host.timer(lastId, Number(ms) || 0)
      return lastId
    },
    clearTimeout: (id: number): boolean => waiting.delete(id),
  })

  return {
    describe,
    run: (body) =>
      void body()
        .then((value) => host.finish(value === undefined ? undefined : show(value)))
        .catch((thrown: unknown) => host.fail(describe(thrown))),
    deliver(json) {
      const reply = JSON.parse(json) as CallReply
      const settle = waiting.get(reply.id)
      waiting.delete(reply.id)
      settle?.(reply)
    },
  }
}
