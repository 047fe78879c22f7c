import * as z from 'zod/mini'
import { definePlugin } from '../kernel/plugin.ts'
import { Agents } from './agents.ts'

export default definePlugin({
  inject: ['kernel', 'sessions', 'llm', 'loop'],
  config: z.strictObject({ defaultPreset: z._default(z.string(), 'standard') }),
  apply(ctx, { defaultPreset }) {
    const agents = new Agents(ctx, defaultPreset)
    ctx.on('kernel/stopping', () => agents.disposeAll())
    // Undone last first: the plugins that use the service stop while their agents' sessions are still open.
    ctx.effect(() => [() => agents.disposeAll(), ctx.provide('agents', agents)])
  },
})
