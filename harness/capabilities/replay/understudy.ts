import type { LlmProvider } from '#core/llm/llm'
import { IMAGE_LIMITS } from '#core/llm/model-info'
import { BridleError } from '#core/errors'
import type { Take } from './recording.ts'

/** A model that says what was recorded. `next` gives a session's next reply; `relocate` adapts a call's arguments. */
export function understudy(
  next: (sessionId: string) => Take | undefined,
  relocate: (json: string) => string,
): LlmProvider {
  // A window that never fills: a summary would need a real model.
  const model = {
    id: 'recorded',
    name: 'Recorded',
    contextWindow: 1e12,
    maxOutput: 1,
    efforts: [],
    images: IMAGE_LIMITS,
  }
  return {
    id: 'replay',
    name: 'Replay',
    hidden: true,
    models: async () => [model],
    async stream({ sessionId = '' }, reply) {
      const take = next(sessionId)
      if (!take) throw new BridleError('RECORDING_ENDED', 'The recording has no more replies.')
      const { message, finish } = take.reply.data
      message.content.forEach((block, index) => {
        if (block.type === 'tool-call') reply.toolCall(index, { ...block, arguments: relocate(block.arguments) })
        else reply.block(index, block.type, block.text)
      })
      reply.finish = finish === 'cancelled' ? 'stop' : finish
    },
  }
}
