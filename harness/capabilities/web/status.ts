export interface WebSearchStatus {
  /** `auto`, `off` or a provider's id. */
  choice: string
  providers: { id: string; name: string; keySource?: string }[]
}
