import { spawn, type ChildProcess } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import type { PendingRequest, RequestKind, RequestMap } from '#api/approvals'
import type { FeedName, Input, MethodName, Output } from '#api/contract'
import { onLines } from '#api/lines'
import { BridleError } from '#core/errors'

export { BridleError, type FeedName, type Input, type MethodName, type Output, type PendingRequest }

export interface BridleOptions {
  /** How to start Bridle; `rpc` is added. By default, this package's own CLI on this Node. */
  command?: [string, ...string[]]
  cwd?: string
  env?: NodeJS.ProcessEnv
}

type Answer = RequestMap[RequestKind]['answer']

interface Incoming {
  id?: number
  result?: unknown
  error?: { message: string; data: { code: string } }
  params?: { id: number; value: unknown }
}

const ownCli = (): string => fileURLToPath(new URL('../../bin/bridle.cjs', import.meta.url))

/** A `bridle rpc` process. Close it, or declare it with `await using`. */
export class Bridle implements AsyncDisposable {
  readonly #child: ChildProcess
  readonly #ended: Promise<void>
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>()
  readonly #listeners = new Map<number, (value: never) => void>()
  #lastId = 0
  #failure?: BridleError

  constructor({ command: [program, ...args] = [process.execPath, ownCli()], cwd, env }: BridleOptions = {}) {
    const child = spawn(program, [...args, 'rpc'], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true })
    this.#child = child
    // A failed write means that the process has ended, which fails every call below.
    child.stdin.on('error', () => {})
    onLines(child.stdout, (line) => this.#receive(JSON.parse(line) as Incoming))
    this.#ended = new Promise<string>((resolve) => {
      child.on('error', ({ message }) => resolve(`Bridle could not be started: ${message}`))
      child.on('close', (code, signal) => resolve(`Bridle has ended, with ${signal ?? `exit code ${code}`}.`))
    }).then((why) => {
      this.#failure = new BridleError('DISCONNECTED', why)
      for (const { reject } of this.#waiting.values()) reject(this.#failure)
    })
  }

  /** Rejects with a `BridleError`. */
  call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return this.#request(name, input) as Promise<Output<Name>>
  }

  /** Resolves with the function that ends the subscription. */
  async subscribe<Name extends FeedName>(
    feed: Name,
    input: Input<Name>,
    onValue: (value: Output<Name>) => void,
  ): Promise<() => Promise<void>> {
    const id = ++this.#lastId
    this.#listeners.set(id, onValue)
    await this.#request('subscribe', { id, feed, input })
    return async () => {
      this.#listeners.delete(id)
      await this.#request('unsubscribe', { id })
    }
  }

  /** Sends a message and gives the final answer. Rejects unless the turn completes. */
  async run(sessionId: string, text: string): Promise<string> {
    await this.call('agents.send', { id: sessionId, text })
    const { outcome = 'completed', error, answer } = await this.call('agents.wait', { id: sessionId })
    if (outcome === 'completed') return answer
    throw new BridleError(error?.code ?? 'CANCELLED', error?.message ?? 'The turn was stopped.')
  }

  /** Answers what agents ask of a person. Without this, they are refused. If `decide` throws, the asker is stopped. */
  attend(decide: (request: PendingRequest) => Answer | Promise<Answer>): Promise<() => Promise<void>> {
    const answer = async (request: PendingRequest): Promise<void> => {
      try {
        await this.call('requests.answer', { id: request.id, answer: await decide(request) })
      } catch (error) {
        if (error instanceof BridleError && ['NO_REQUEST', 'DISCONNECTED'].includes(error.code)) return
        console.error(error)
        await this.call('agents.stop', { id: request.sessionId })
      }
    }
    let seen = new Set<string>()
    return this.subscribe('requests.watch', {}, (requests) => {
      for (const request of requests) if (!seen.has(request.id)) void answer(request)
      seen = new Set(requests.map(({ id }) => id))
    })
  }

  /** Stops the agents, and resolves once their logs are stored. */
  async close(): Promise<void> {
    this.#child.stdin!.end()
    await this.#ended
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  async #request(method: string, params: unknown): Promise<unknown> {
    if (this.#failure) throw this.#failure
    const [id, waiter] = [++this.#lastId, Promise.withResolvers()]
    this.#child.stdin!.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
    this.#waiting.set(id, waiter)
    return waiter.promise.finally(() => this.#waiting.delete(id))
  }

  #receive({ id, result, error, params }: Incoming): void {
    if (params) this.#listeners.get(params.id)?.(params.value as never)
    else if (error) this.#waiting.get(id!)?.reject(new BridleError(error.data.code, error.message))
    // JSON has only null for a method that gives nothing.
    else this.#waiting.get(id!)?.resolve(result ?? undefined)
  }
}
