import type { ToolCall } from '#core/tools/tool'
import type { ServerStatus } from './status.ts'

export const LSP_ACTIONS = ['definition', 'references', 'hover', 'symbols', 'diagnostics'] as const

export interface LspQuery {
  action: (typeof LSP_ACTIONS)[number]
  path: string
  symbol?: string
  /** From 1. */
  line?: number
}

export interface LspAnswer {
  hits: { path: string; line: number; text: string }[]
  /** How many there were before the limit. */
  total: number
  /** For `hover`. */
  text?: string
}

/** Language servers. Each runs in the sandbox of the agent that needed it, until that agent comes to rest. */
export interface Lsp {
  /** Throws `NO_LANGUAGE_SERVER` if the file has none. */
  query(call: ToolCall, query: LspQuery): Promise<LspAnswer>
  servers(): Promise<ServerStatus[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    lsp: Lsp
  }
}
