import type { AccountStatus } from '#core/llm/account'

export interface ProviderStatus extends AccountStatus {
  id: string
  /** Why its credential cannot be used. */
  problem?: string
}

export interface LocalServer {
  id: string
  name: string
  url: string
  models: string[]
}
