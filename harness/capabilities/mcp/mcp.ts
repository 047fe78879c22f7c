import type { Prompt } from '@modelcontextprotocol/client'
import type { Agent } from '#core/agent/agent'
import type { ContentBlock } from '#core/llm/messages'
import type { Tool } from '#core/tools/tool'
import type { ServerStatus } from './status.ts'

/** Configuration and trust are the project's. Servers run in `cwd`, which differs from it in a worktree. */
export interface Place {
  cwd: string
  project?: string
  /** An agent's, for the servers that are attached to it. */
  id?: string
}

export interface Catalogue {
  tools: Tool[]
  /** By the name of their command. */
  prompts: Map<string, Prompt>
  instructions?: string
  hasResources: boolean
}

export interface McpServer {
  readonly name: string
  readonly isFromProject: boolean
  /** What it offered last. It outlasts a crash, and the next call starts the server again. */
  readonly catalogue: Catalogue
  status(): ServerStatus
  /** Starts it if it is due, and waits for that until a few seconds after it began. */
  warmUp(): Promise<void>
  /** Resolves when it has connected or failed: see `status`. */
  restart(): Promise<void>
  /** Gives the page to open. The rest happens in the background, and ends in a restart. */
  signIn(): Promise<{ url: string; done: Promise<void> }>
  signOut(): Promise<void>
  /** Reads a resource or, with no `uri`, lists them. */
  resource(uri: string | undefined, signal: AbortSignal): Promise<ContentBlock[]>
  prompt(name: string, values: Record<string, string>): Promise<ContentBlock[]>
}

export interface Mcp {
  /** Reads the configuration again, and ends the servers that it no longer has. It starts none. */
  servers(place: Place): Promise<McpServer[]>
  /** Gives an agent and its subagents more servers, as the person's own, in mcpServers form with literal values. */
  attach(agent: Agent, servers: Record<string, unknown>): Promise<void>
  /** Throws `NO_SERVER`. */
  server(place: Place, name: string): Promise<McpServer>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    mcp: Mcp
  }
  interface Events {
    /** A server's status or catalogue changed. */
    'mcp/changed'(): void
  }
}
