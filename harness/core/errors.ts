/** An error as it is logged and sent to clients. */
export interface ErrorInfo {
  code: string
  message: string
}

/** `code` is stable and meant for programs; the message tells a person or a model what to do next. */
export class BridleError extends Error {
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export function describeError(error: unknown): ErrorInfo {
  if (!(error instanceof Error)) return { code: 'INTERNAL', message: String(error) }
  return { code: 'code' in error && typeof error.code === 'string' ? error.code : 'INTERNAL', message: error.message }
}
