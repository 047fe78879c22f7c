import * as z from 'zod/mini'
import type { Tool, ToolCall } from '#core/tools/tool'

/** A tool for testing the harness around it. It takes `{ tag }` and returns what `execute` does. */
export function probeTool(
  name: string,
  execute: (tag: string, call: ToolCall) => string | Promise<string>,
  parallel = false,
): Tool<{ tag: string }, string> {
  return {
    name,
    description: name,
    input: z.object({ tag: z._default(z.string(), '') }),
    output: z.string(),
    card: 'generic',
    title: ({ tag }) => tag,
    parallel: () => parallel,
    execute: async ({ tag }, call) => execute(tag, call),
    render: (output) => output,
  }
}

export function untilAborted(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
}
