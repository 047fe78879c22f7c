import type { Worker } from 'node:worker_threads'
import { BridleError, describeError, type ErrorInfo } from '#core/errors'
import { workerFile } from '#core/own-files'
import type { Limits, ProjectUsage } from '../results.ts'
import type { WorkerRequest, WorkerStart } from './checkpoint-worker.ts'
import type { Project } from './project.ts'

const WORKER = workerFile(import.meta.filename, 'checkpoint-worker')

type Methods = Omit<Project, 'store'>
type Reply = { value?: unknown; error?: ErrorInfo }

/** The way to the worker, which starts on first use and answers in order. */
export class Vault {
  readonly #start: WorkerStart
  readonly #waiting: ((reply: Reply) => void)[] = []
  #worker?: Worker

  constructor(home: string, limits: Limits) {
    this.#start = { home, limits, stop: new Int32Array(new SharedArrayBuffer(4)) }
  }

  run<Name extends keyof Methods>(
    folder: string,
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    return this.#send({ folder, method, args })
  }

  usage(): Promise<ProjectUsage[]> {
    return this.#send('usage')
  }

  async close(): Promise<void> {
    Atomics.store(this.#start.stop, 0, 1)
    if (this.#worker) await this.#send('close').finally(() => this.#worker?.terminate())
  }

  #spawn(): Worker {
    const threads = process.getBuiltinModule('node:worker_threads')
    return new threads.Worker(WORKER, { execArgv: [], workerData: this.#start })
      .on('message', (reply: Reply) => this.#waiting.shift()?.(reply))
      .on('error', (error) => {
        this.#worker = undefined
        for (const settle of this.#waiting.splice(0)) settle({ error: describeError(error) })
      })
  }

  async #send<T>(request: WorkerRequest): Promise<T> {
    if (request !== 'close' && this.#start.stop[0]) throw new BridleError('CANCELLED', 'Bridle is closing.')
    ;(this.#worker ??= this.#spawn()).postMessage(request)
    const { value, error } = await new Promise<Reply>((resolve) => this.#waiting.push(resolve))
    if (error) throw new BridleError(error.code, error.message)
    return value as T
  }
}
