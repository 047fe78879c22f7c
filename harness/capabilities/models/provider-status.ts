import type { AccountStatus } from '#core/llm/account'

export interface ProviderStatus extends AccountStatus {
  id: string
  /** Bridle holds a credential or an address for it, as opposed to the environment. */
  removable: boolean
  /** Why its credential cannot be used. */
  problem?: string
}

export interface LocalServer {
  id: string
  name: string
  url: string
  models: string[]
}
