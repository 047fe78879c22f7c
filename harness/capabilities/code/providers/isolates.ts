import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'
import { workerFile } from '#core/own-files'
import type { Guest, GuestMessage, Program } from '../code.ts'
import type { IsolateStart } from './isolate-worker.ts'

// Node has it, but its types come only with those of the DOM.
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<IsolateStart['wasm']> }

const WORKER = workerFile(import.meta.filename, 'isolate-worker')
const SPARE_MS = 120_000

/** Gives each program a new QuickJS in a thread of its own. One thread is kept for the next program. */
export class Isolates {
  readonly #wasm = readFile(createRequire(import.meta.url).resolve('quickjs-wasi/quickjs.wasm')).then((bytes) =>
    WebAssembly.compile(bytes),
  )
  #spare?: Worker
  #expiry?: NodeJS.Timeout

  async start({ source, globals, limits }: Program, send: (message: GuestMessage) => void): Promise<Guest> {
    const wasm = await this.#wasm
    const worker = this.#spare ?? new Worker(WORKER, { execArgv: [], env: {} })
    this.#spare = undefined
    let reusable = false
    const onMessage = (message: GuestMessage): void => {
      reusable = message.type === 'end' && !message.error
      send(message)
    }
    const onError = ({ message }: Error): void =>
      send({ type: 'end', error: { code: 'CODE_FAILED', message: `The isolate failed: ${message}` } })
    worker.on('message', onMessage).on('error', onError).ref()
    worker.postMessage({ wasm, source, globals: globals?.toString(), memoryMb: limits.memoryMb } satisfies IsolateStart)
    let load = worker.performance.eventLoopUtilization()
    return {
      reply: (reply) => worker.postMessage(JSON.stringify(reply)),
      busy() {
        const before = load
        load = worker.performance.eventLoopUtilization()
        return load.active - before.active > load.idle - before.idle
      },
      stop: async () => {
        if (!reusable || this.#spare) {
          await worker.terminate()
          return
        }
        worker.off('message', onMessage).off('error', onError).unref()
        this.#keep(worker)
      },
    }
  }

  /** Apart from `start`, whose closures would make the timer keep the last program's agent in memory. */
  #keep(worker: Worker): void {
    this.#spare = worker
    clearTimeout(this.#expiry)
    this.#expiry = setTimeout(() => void this.close(), SPARE_MS).unref()
  }

  async close(): Promise<void> {
    clearTimeout(this.#expiry)
    const spare = this.#spare
    this.#spare = undefined
    await spare?.terminate()
  }
}
