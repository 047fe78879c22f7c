import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { streamChat } from './chat-completions/stream.ts'

export default definePlugin({
  inject: ['kernel', 'llm'],
  apply(ctx) {
    const { env } = ctx.kernel
    ctx.llm.register(ctx, {
      id: 'deepseek',
      name: 'DeepSeek',
      models: async () => [
        { id: 'deepseek-flash', name: 'DeepSeek Flash', contextWindow: 1_000_000, maxOutput: 64_000, efforts: [] },
        { id: 'deepseek-v4-pro', name: 'DeepSeek V4 Pro', contextWindow: 1_000_000, maxOutput: 64_000, efforts: [] },
      ],
      async stream(request, reply, signal) {
        const { DEEPSEEK_API_KEY: apiKey, DEEPSEEK_BASE_URL: baseUrl } = env
        if (!apiKey) throw new BridleError('NO_CREDENTIAL', 'There is no key for DeepSeek. Set DEEPSEEK_API_KEY.')
        await streamChat({ baseUrl: baseUrl || 'https://api.deepseek.com', apiKey }, request, reply, signal)
      },
    })
  },
})
