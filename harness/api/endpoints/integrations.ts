import * as z from 'zod/mini'
import type { ServerStatus } from '#capabilities/lsp/status'
import type { OutsideAgentStatus } from '#capabilities/outside-agents/status'
import type { WebSearchStatus } from '#capabilities/web/status'
import { method } from '../define.ts'

export interface Integrations {
  search: WebSearchStatus
  servers: ServerStatus[]
  agents: OutsideAgentStatus[]
}

const id = z.string().check(z.maxLength(100))

export const integrationEndpoints = {
  'integrations.list': method(z.object({})).returns<Integrations>(),
  /** Turns a language server or another agent on or off. */
  'integrations.enable': method(z.object({ section: z.enum(['lsp', 'agents']), id, enabled: z.boolean() })).returns(),
  /** `auto`, `off` or a provider's id. */
  'webSearch.choose': method(z.object({ choice: id })).returns(),
  /** An empty key removes the saved one. DeepSeek's is that of its models. */
  'webSearch.setKey': method(
    z.object({
      provider: z.enum(['exa', 'perplexity']),
      key: z.string().check(z.trim(), z.regex(/^[!-~]{0,1000}$/, 'A key has no spaces or unusual characters.')),
    }),
  ).returns(),
}
