export class LaunchError extends Error {
  readonly code: 'SPAWN_FAILED' | 'SANDBOX_UNAVAILABLE'

  constructor(code: LaunchError['code'], message: string) {
    super(message)
    this.code = code
  }
}
