import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'

/** Takes one call through the pipeline, with no model. It stays out of the agent's history. */
export async function callTool(
  ctx: Context,
  agent: Agent,
  name: string,
  input: object,
  signal = new AbortController().signal,
) {
  const request = { id: crypto.randomUUID(), name, arguments: JSON.stringify(input), parentId: 'test' }
  const { content, errorCode } = await ctx.tools.prepare(agent, request, signal).run()
  return { text: textOf(content), errorCode }
}
