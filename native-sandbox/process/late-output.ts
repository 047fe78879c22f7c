import { PassThrough, type Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'

const CALM_TICKS = 5
const TICK_MS = 10

/** Joins a program's pipes into a stream that ends soon after it exits, and then discards what its children write. */
export function outputUntil(exited: Promise<unknown>, pipes: Readable[]): Readable {
  const output = new PassThrough()
  function finish(): void {
    for (const pipe of pipes) pipe.unpipe(output).resume()
    output.end()
  }
  let open = pipes.length
  for (const pipe of pipes) pipe.once('close', () => --open || finish()).pipe(output, { end: false })
  void exited.then(async () => {
    // Time spent waiting for a slow reader does not count, or the last of the output would be lost.
    for (let calm = 0; calm < CALM_TICKS && open > 0 && output.writable;) {
      await sleep(TICK_MS)
      if (!output.writableNeedDrain) calm++
    }
    finish()
  })
  return output
}
