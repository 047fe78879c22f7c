import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { ContentBlock } from '#core/llm/messages'
import type { ContextNote } from '#core/prompt/prompt'
import { defineTool, type Tool } from '#core/tools/tool'
import { schemaOf, type Tools } from '#core/tools/tools'
import type { Catalogue, McpServer } from '../mcp.ts'
import { STATE_LABELS } from '../status.ts'

/** Servers are listed whole while they fit this, then announced by name while they fit the next, then searched. */
const LISTED_CHARACTERS = 24_000
const ANNOUNCED_TOOLS = 150
const MAX_FOUND = 8

const deferredCopies = new WeakMap<Tool, Tool>()

function deferred(tool: Tool): Tool {
  if (!deferredCopies.has(tool)) deferredCopies.set(tool, { ...tool, deferred: true })
  return deferredCopies.get(tool)!
}

const sizeOf = ({ tools }: Catalogue): number => JSON.stringify(tools.map(schemaOf)).length

/** What one agent has of its servers. It changes only between steps, and `late-tools` tells the model how. */
export class Offer {
  readonly #tools: Tools
  readonly #agent: Agent
  readonly #registered = new Map<Tool, { server?: McpServer; remove(): Promise<void> }>()
  readonly #found = new Set<string>()
  #servers: McpServer[] = []
  #searched: McpServer[] = []
  #shown: unknown[] = []

  constructor(tools: Tools, agent: Agent) {
    this.#tools = tools
    this.#agent = agent
  }

  serverOf(tool: Tool): McpServer | undefined {
    return this.#registered.get(tool)?.server
  }

  async update(servers = this.#servers): Promise<void> {
    this.#servers = servers
    const shown = [this.#found.size, ...servers.map(({ catalogue }) => catalogue)]
    if (shown.length === this.#shown.length && shown.every((part, at) => part === this.#shown[at])) return
    this.#shown = shown
    this.#searched = []
    const wanted = new Map<Tool, McpServer | undefined>()
    let [characters, announced] = [0, 0]
    const sized = servers.map((server) => ({ server, size: sizeOf(server.catalogue) }))
    for (const { server, size } of sized.sort((a, b) => a.size - b.size)) {
      let { tools } = server.catalogue
      if ((characters += size) > LISTED_CHARACTERS) {
        const isSearched = (announced += tools.length) > ANNOUNCED_TOOLS
        if (isSearched) this.#searched.push(server)
        tools = tools.filter(({ name }) => !isSearched || this.#found.has(name)).map(deferred)
      }
      for (const tool of tools) wanted.set(tool, server)
    }
    if (this.#searched.length > 0) wanted.set(this.#search, undefined)
    if (servers.some(({ catalogue }) => catalogue.hasResources)) wanted.set(this.#resource, undefined)

    const gone = [...this.#registered].filter(([tool]) => !wanted.has(tool))
    await Promise.all(gone.map(([, { remove }]) => remove()))
    for (const [tool] of gone) this.#registered.delete(tool)
    for (const [tool, server] of wanted) {
      if (!this.#registered.has(tool))
        this.#registered.set(tool, { server, remove: this.#tools.register(this.#agent.scope.ctx, tool) })
    }
  }

  notes(): ContextNote[] {
    return this.#servers.flatMap((server) => {
      const { state } = server.status()
      const { tools, instructions, hasResources } = server.catalogue
      if (state === 'off' || state === 'untrusted') return []
      const isUp = state === 'connected' || tools.length > 0
      const text = [
        `MCP server ${JSON.stringify(server.name)}: ${isUp ? `${tools.length} tools` : `not available (${STATE_LABELS[state]})`}.`,
        this.#searched.includes(server) ? ' Find them with mcp_search.' : '',
        hasResources ? ' It has resources.' : '',
        instructions ? ` It says of itself:\n${instructions}` : '',
      ]
      return { key: `mcp:${server.name}`, label: 'MCP', text: text.join('') }
    })
  }

  readonly #search: Tool = defineTool({
    name: 'mcp_search',
    description: 'Find tools of large MCP servers by keywords. Call those that you find through use_tool.',
    input: z.object({ query: z.string() }),
    output: z.array(z.unknown()),
    card: 'generic',
    readOnly: true,
    title: ({ query }) => query,
    execute: async ({ query }) => {
      const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
      const count = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length
      const best = this.#searched
        .flatMap(({ catalogue }) => catalogue.tools)
        .map((tool) => ({ tool, score: 2 * count(tool.name) + count(tool.description) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, MAX_FOUND)
      for (const { tool } of best) this.#found.add(tool.name)
      await this.update()
      return best.map(({ tool }) => schemaOf(tool))
    },
    render: (found) => found.map((schema) => JSON.stringify(schema)).join('\n') || 'No tool matches. Try other words.',
  })

  readonly #resource: Tool = defineTool({
    name: 'mcp_resource',
    description: 'Read a resource of an MCP server. Without `uri`, list its resources.',
    input: z.object({ server: z.string(), uri: z.optional(z.string()) }),
    output: z.array(z.unknown()),
    card: 'generic',
    readOnly: true,
    title: ({ server, uri = '' }) => `${server} ${uri}`,
    parallel: () => true,
    execute: ({ server: name, uri }, { signal }) => {
      const having = this.#servers.filter(({ catalogue }) => catalogue.hasResources)
      const server = having.find((each) => each.name === name)
      if (server) return server.resource(uri, signal)
      throw new BridleError(
        'NO_SERVER',
        `The servers with resources are: ${having.map((each) => each.name).join(', ')}.`,
      )
    },
    render: (content) => content as ContentBlock[],
  })
}
