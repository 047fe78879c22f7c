/** Small JSON values that belong to no session, such as the project list and the open tabs. Shared between processes. */
export interface State {
  get(key: string): unknown
  /** `undefined` removes the key. */
  set(key: string, value: unknown): void
  /** The entries whose keys start with `prefix`, oldest first, with the prefix taken off. */
  entries(prefix: string): [string, unknown][]
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    state: State
  }
}
