import { BridleError } from '../errors.ts'

/** Faults that may pass, so that the same request is worth sending again. */
const PASSING = [
  'RATE_LIMITED',
  'SERVER_ERROR',
  'NETWORK_ERROR',
  'STREAM_STALLED',
  'STREAM_INCOMPLETE',
  'EMPTY_RESPONSE',
] as const

export type LlmErrorCode =
  | (typeof PASSING)[number]
  | 'NO_CREDENTIAL'
  | 'BAD_CREDENTIAL'
  | 'NO_BALANCE'
  | 'NO_MODEL'
  | 'CONTEXT_WINDOW_EXCEEDED'
  | 'IMAGE_REJECTED'
  | 'REASONING_REJECTED'
  | 'INPUT_REFUSED'
  | 'CONTENT_FILTERED'
  | 'OUTPUT_LIMIT'
  | 'REPLY_TOO_LARGE'
  | 'BAD_ENDPOINT'
  | 'BAD_REQUEST'

/** A failed request to a model, with a code that means the same for every provider. */
export class LlmError extends BridleError {
  declare readonly code: LlmErrorCode
  /** How long the provider asked us to wait. */
  readonly retryAfterMs?: number

  constructor(code: LlmErrorCode, message: string, retryAfterMs?: number) {
    super(code, message)
    this.retryAfterMs = retryAfterMs
  }

  get passing(): boolean {
    return PASSING.some((code) => code === this.code)
  }
}

export function outputLimit(): LlmError {
  return new LlmError('OUTPUT_LIMIT', 'The reply was cut off at the model’s output limit. Ask it to go on.')
}

export function replyTooLarge(limit: string): LlmError {
  return new LlmError(
    'REPLY_TOO_LARGE',
    `The reply was stopped at ${limit}, more than any model writes. Check the server.`,
  )
}
