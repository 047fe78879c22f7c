export type SignInNotice =
  | { type: 'info' | 'progress'; message: string; links?: readonly { url: string; label?: string }[] }
  | { type: 'auth_url'; url: string; instructions?: string }
  | { type: 'device_code'; userCode: string; verificationUri: string }

export interface SignInQuestion {
  type: 'text' | 'secret' | 'select' | 'manual_code'
  message: string
  placeholder?: string
  options?: readonly { id: string; label: string }[]
}

/** The person's side of a sign-in. */
export interface SignInDialog {
  signal: AbortSignal
  notify(notice: SignInNotice): void
  /** The question's own signal aborts when the answer has come another way. */
  prompt(question: SignInQuestion & { signal?: AbortSignal }): Promise<string>
}

export interface SignInMethod {
  id: 'oauth' | 'api_key'
  label: string
}

/** How a provider is set up. It holds no secret. */
export interface AccountStatus {
  name: string
  /** It has what it needs to send a request. */
  ready: boolean
  /** Where its credential comes from: a variable's name, `saved key` or `signed in`. */
  source?: string
  /** The address, if it is not the provider's own. */
  url?: string
  takesKey: boolean
  signIns: SignInMethod[]
  /** The model to start with, if not the first. */
  defaultModel?: string
}

export interface Account extends AccountStatus {
  signIn?(method: SignInMethod['id'], dialog: SignInDialog): Promise<void>
}
