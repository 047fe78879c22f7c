/** About two frames: quick enough to look live, and few enough messages for ten streaming agents. */
const BATCH_MS = 25

export interface Batch {
  /** Flushes soon, once, however often it is called until then. */
  schedule(): void
  cancel(): void
}

export function batch(flush: () => void, fail: (error: unknown) => void = console.error): Batch {
  let timer: NodeJS.Timeout | undefined
  return {
    schedule() {
      timer ??= setTimeout(() => {
        timer = undefined
        try {
          flush()
        } catch (error) {
          fail(error)
        }
      }, BATCH_MS)
    },
    cancel: () => clearTimeout(timer),
  }
}
