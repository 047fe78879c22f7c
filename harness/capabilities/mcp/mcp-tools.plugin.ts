import { wordsOf } from '#capabilities/skills/skill'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { alsoAsking } from '#core/tools/tool'
import type { McpServer, Place } from './mcp.ts'
import type { Offer } from './providers/offer.ts'
import { describeServer } from './status.ts'

/** Gives the agents of a preset what their servers offer. */
export default definePlugin({
  inject: ['commands', 'mcp', 'prompt', 'sandbox', 'tools'],
  apply(ctx) {
    const { commands, mcp, prompt, sandbox, tools } = ctx
    const offers = new Map<Agent, Offer>()

    async function warmed(place: Place): Promise<McpServer[]> {
      const servers = await mcp.servers(place)
      await Promise.all(servers.map((server) => server.warmUp()))
      return servers
    }

    ctx.on('agent/pre-step', async ({ agent, opensTurn }) => {
      const isSwitchedOff = ({ catalogue: { tools: own, hasResources } }: McpServer): boolean =>
        !hasResources && own.length > 0 && own.every(({ name }) => tools.isHidden(agent, name))
      const servers = opensTurn ? (await warmed(agent)).filter((server) => !isSwitchedOff(server)) : undefined
      if (servers?.length && !offers.has(agent)) {
        const { Offer } = await import('./providers/offer.ts')
        offers.set(agent, new Offer(tools, agent))
      }
      await offers.get(agent)?.update(servers)
    })
    ctx.on('agent/disposing', (agent) => void offers.delete(agent))
    ctx.effect(() => () => Promise.all([...offers.values()].map((offer) => offer.update([]))))
    prompt.context(ctx, 'mcp', (agent) => offers.get(agent)?.notes() ?? [])

    ctx.on('tools/pre-execute', async ({ agent, tool }, next) => {
      const server = offers.get(agent)?.serverOf(tool)
      if (!server || tool.readOnly) return next()
      const reason =
        sandbox.mode(agent) === 'read-only'
          ? 'The sandbox is read-only, and this tool runs outside it and may change things.'
          : server.isFromProject &&
            `The MCP server ${server.name} came with the project, and this tool may change things.`
      return alsoAsking(await next(), reason ? [{ kind: 'call', reason }] : [])
    })

    commands.register(ctx, {
      name: 'mcp',
      description: 'Show the state of the MCP servers',
      run: async (agent) =>
        (await warmed(agent)).map((server) => describeServer(server.status())).join('\n') ||
        'No MCP server is configured.',
    })

    commands.source(ctx, 'mcp', async (place) =>
      (await warmed(place)).flatMap((server) =>
        Array.from(server.catalogue.prompts, ([name, { name: own, description = '', arguments: wanted = [] }]) => ({
          name,
          description,
          hint: wanted.map((each) => (each.required ? each.name : `[${each.name}]`)).join(' '),
          async run(agent, input) {
            const words = wordsOf(input)
            const missing = wanted.slice(words.length).find(({ required }) => required)
            if (missing) return `/${name} needs ${missing.name}.`
            // The last argument takes the rest, so that a sentence needs no quotes.
            const values = wanted
              .slice(0, words.length)
              .map(
                (each, at) => [each.name, at === wanted.length - 1 ? words.slice(at).join(' ') : words[at]!] as const,
              )
            const content = await server.prompt(own, Object.fromEntries(values))
            return agent.followup(userMessage(content, { source: 'mcp', label: `/${name} ${input}`.trim() }))
          },
        })),
      ),
    )
  },
})
