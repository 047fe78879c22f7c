import * as z from 'zod/mini'
import { definePlugin } from '../kernel/plugin.ts'
import { Agents } from './agents.ts'

export default definePlugin({
  inject: ['kernel', 'sessions', 'llm', 'loop'],
  config: z.strictObject({ defaultPreset: z._default(z.string(), 'standard') }),
  apply(ctx, { defaultPreset }) {
    const agents = new Agents(ctx, defaultPreset)
    ctx.provide('agents', agents)
    ctx.on('kernel/stopping', () => agents.disposeAll())
    ctx.effect(() => () => agents.disposeAll())
  },
})
