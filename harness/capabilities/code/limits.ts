import type { ErrorInfo } from '#core/errors'

export const MAX_OUTPUT_CHARS = 2_000_000

export const tooMuchOutput: ErrorInfo = {
  code: 'CODE_OUTPUT_LIMIT',
  message: `The program printed or returned more than ${MAX_OUTPUT_CHARS} characters. Print only what you need.`,
}

export const outOfMemory = (memoryMb: number): ErrorInfo => ({
  code: 'CODE_MEMORY_LIMIT',
  message: `The program ran out of memory: it may use ${memoryMb} MB. Work on less data at a time.`,
})

export const outOfTime = (seconds: number): ErrorInfo => ({
  code: 'CODE_TIME_LIMIT',
  message: `The program was ended after ${seconds} s of its own time, not counting waits for calls. Look for an endless loop.`,
})

export const tooManyCalls = (calls: number): ErrorInfo => ({
  code: 'CODE_CALL_LIMIT',
  message: `The program was ended after ${calls} calls. Look for an endless loop, or split the work.`,
})
