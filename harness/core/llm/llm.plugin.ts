import * as z from 'zod/mini'
import { BridleError } from '../errors.ts'
import { definePlugin } from '../kernel/plugin.ts'
import { Registry } from '../kernel/registry.ts'
import { LlmError, outputLimit } from './llm-error.ts'
import type { Llm, LlmProvider } from './llm.ts'
import { textOf } from './messages.ts'
import { costOf } from './model-info.ts'
import { checkModel, parseModelRef } from './model-ref.ts'
import { Reply } from './reply.ts'

export default definePlugin({
  config: z.strictObject({ defaultModel: z.string() }),
  apply(ctx, config) {
    const providers = new Registry<LlmProvider>('model provider')
    const sources = new Registry<() => LlmProvider[]>('source of model providers')
    const sourced = (): LlmProvider[] => [...sources.visible().values()].flatMap((list) => list())
    const defaultModel = parseModelRef(config.defaultModel)
    const llm: Llm = {
      register: (owner, provider) => providers.add(owner, provider.id, provider),
      source: (owner, name, list) => sources.add(owner, name, list),
      providers: () =>
        [...providers.visible().values(), ...sourced().filter(({ id }) => !providers.get(id))].filter(
          ({ hidden }) => !hidden,
        ),
      defaultModel: () => ctx.bail('llm/default-model', defaultModel) ?? defaultModel,

      provider(id) {
        const provider = providers.get(id) ?? sourced().find((each) => each.id === id)
        if (provider) return provider
        const known = llm.providers().map((each) => each.id)
        throw new BridleError('NO_PROVIDER', `There is no model provider "${id}". Choose from: ${known.join(', ')}.`)
      },

      async model(ref) {
        const provider = llm.provider(ref.provider)
        if (provider.model) return provider.model(ref.id)
        const models = await provider.models()
        const model = models.find(({ id }) => id === ref.id)
        if (model) return model
        const known = models.map(({ id }) => id).join(', ')
        throw new LlmError('NO_MODEL', `${provider.name} has no model "${ref.id}". Choose from: ${known}.`)
      },

      async stream(request, reply, signal) {
        const { model } = request.header
        const { prices } = await checkModel(llm, model)
        try {
          await llm.provider(model.provider).stream(request, reply, signal)
        } finally {
          if (reply.usage && prices) reply.usage.cost ??= costOf(reply.usage, prices)
        }
        if (!reply.finish) throw new LlmError('STREAM_INCOMPLETE', 'The reply ended before the model had finished.')
        if (reply.answers) return reply.finish
        throw reply.finish === 'length' ? outputLimit() : new LlmError('EMPTY_RESPONSE', 'The model’s reply was empty.')
      },

      async complete(wanted, signal) {
        const { model, system, messages, tools = [], maxOutput, quick } = wanted
        const effort = quick ? (await llm.model(model)).efforts[0] : model.effort
        const request = { header: { model: { ...model, effort }, system, tools }, messages: [...messages], maxOutput }
        for (let attempt = 1; ; attempt++) {
          const reply = new Reply()
          try {
            const finish = await llm.stream(request, reply, signal)
            return { text: textOf(reply.blocks()), finish, usage: reply.usage }
          } catch (error) {
            signal.throwIfAborted()
            if (!(await ctx.serial('llm/completion-error', { request: wanted, signal, error, attempt }))) throw error
          }
        }
      },
    }
    ctx.provide('llm', llm)
  },
})
