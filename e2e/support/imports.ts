import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import type { Context } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'
import { surface } from '#core/session/surface'
import { ask } from './harness.ts'
import { writeLog } from './other-logs.ts'
import { FLASH, OPUS, strictHarness } from './strict/server.ts'

/** The text of each message that the model would be sent. */
export function historyOf(ctx: Context, id: string): string[] {
  const { messages } = ctx.sessions.read(id).reduce(surface.apply, surface.init(ctx.sessions.header(id)))
  return messages.map(({ content }) => textOf(content))
}

export const exported = (ctx: Context, id: string, format: 'jsonl' | 'html' = 'jsonl') =>
  text(ctx.transfer.export(id, format))

/** A harness whose model refuses what real providers refuse. */
export async function importHarness(options?: Parameters<typeof strictHarness>[1]) {
  const harness = await strictHarness(() => ({ text: 'Going on.' }), options)
  const { ctx, cwd, scratch, server } = harness
  return {
    ...harness,
    load: (content: Parameters<typeof writeLog>[1], name?: string) =>
      ctx.transfer.import({ file: writeLog(scratch.root, content, name), fallback: cwd }),

    /** Continues a session on each wire format, and returns the first request. */
    async goOn(id: string) {
      const agent = await ctx.agents.resume(id)
      const first = server.requests.length
      for (const model of [FLASH, OPUS]) {
        if (model === OPUS) agent.session.append('model/selected', { model })
        expect(await ask(agent, 'And now?')).toEqual({ outcome: 'completed' })
      }
      expect(server.violations).toEqual([])
      await agent.dispose()
      return server.requests[first]!
    },
  }
}
