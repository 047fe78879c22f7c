import type { SignInDialog, SignInMethod } from '#core/llm/account'
import type { LocalServer, ProviderStatus } from './provider-status.ts'

/** What a person does to get a model. The first provider that becomes ready supplies the default model. */
export interface ProviderSetup {
  status(id: string): Promise<ProviderStatus>
  /** Asks for a word from the provider, once. Returns the name of the model that answered. */
  test(id: string): Promise<string>
  /** Tests the key first, and refuses one that the provider refuses. Returns any other fault that the test met. */
  saveKey(id: string, key: string): Promise<string | undefined>
  signIn(id: string, method: SignInMethod['id'], dialog: SignInDialog): Promise<void>
  /** Adds an OpenAI-compatible server that lists a model. Returns its id. */
  addServer(server: { id?: string; url: string; key?: string }): Promise<string>
  /** Forgets its saved credential and, if it is a server that was added, the server. */
  remove(id: string): Promise<void>
  findLocal(): Promise<LocalServer[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    providerSetup: ProviderSetup
  }
}
