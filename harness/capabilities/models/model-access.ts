import type { ImageBlock } from '#core/llm/messages'
import type { ModelInfo } from '#core/llm/model-info'
import type { ProviderSettings } from './model-settings.ts'
import type { Transport } from './transport.ts'

/** A provider's credential as it is stored. Sign-ins add fields of their own. */
export interface ProviderCredential {
  type: 'api_key' | 'oauth'
  key?: string
}

/** What every model provider needs from its surroundings: settings, keys, images and the network. */
export interface ModelAccess {
  transport: Transport
  /** 0 means no limit. */
  idleSeconds(): number
  /** The `providers` section of the settings. */
  configured(): Record<string, ProviderSettings | null>
  /** Applies the person's overrides, and leaves three quarters of the window for input. */
  describe(provider: string, model: ModelInfo): ModelInfo
  credential(provider: string): Promise<ProviderCredential | undefined>
  /** The saved key, or else the one in the environment. */
  key(provider: string, variable?: string): Promise<{ key: string; source: string } | undefined>
  /** Within `work`, and nowhere else, `provider` uses `key`. So a key can be tested before it replaces another. */
  withKey<T>(provider: string, key: string, work: () => Promise<T>): Promise<T>
  /** Base64, or `undefined` if the bytes are gone. */
  readImage(image: ImageBlock): Promise<string | undefined>
}

export const credentialName = (provider: string): string => `provider-${provider}`

export const SAVED_KEY = 'saved key'
export const SIGNED_IN = 'signed in'

declare module '@deepseek-ai/cordis' {
  interface Context {
    modelAccess: ModelAccess
  }
}
