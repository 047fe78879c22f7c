// Cordis's own additions to `Context` must be read before ours, and this is the first file that `main` reaches.
import type {} from '@deepseek-ai/cordis'

/** Secrets by name. They never reach settings, the log or a client. */
export interface Credentials {
  /** Throws `CREDENTIAL_LOCKED` for one that only the app can decrypt. */
  get(name: string): Promise<string | undefined>
  /** Needs no access to the old value. */
  set(name: string, secret: string): Promise<void>
  remove(name: string): Promise<void>
  names(): string[]
  /** Runs `work` while no other caller, in any process, does for that name: a refresh token can be spent only once. */
  exclusive<T>(name: string, work: () => Promise<T>): Promise<T>
}

/** Encryption by the operating system, which only a host can offer. */
export interface Cipher {
  /** `undefined` where the system has no key store. */
  encrypt(text: string): Promise<Buffer | undefined>
  decrypt(sealed: Buffer): Promise<string>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    credentials: Credentials
    cipher: Cipher
  }
}
