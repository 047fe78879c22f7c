import type { ToolResult } from './tool.ts'
import type { PreparedCall } from './tools.ts'

/** Starts calls in the order given. Parallel-safe neighbours overlap, up to `limit`; any other call runs alone. */
export class CallPool {
  readonly #limit: number
  readonly #running = new Set<Promise<unknown>>()
  #admission: Promise<unknown> = Promise.resolve()

  constructor(limit: number) {
    this.#limit = limit
  }

  run(call: PreparedCall): Promise<ToolResult> {
    const { promise, resolve, reject } = Promise.withResolvers<ToolResult>()
    this.#admission = this.#admission.then(async () => {
      while (this.#running.size >= (call.parallel ? this.#limit : 1)) await Promise.race(this.#running)
      const settled: Promise<unknown> = call
        .run()
        .then(resolve, reject)
        .then(() => this.#running.delete(settled))
      this.#running.add(settled)
      if (!call.parallel) await settled
    })
    return promise
  }
}
