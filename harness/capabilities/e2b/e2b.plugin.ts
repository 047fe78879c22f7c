import * as z from 'zod/mini'
import type { World } from '#capabilities/sandbox/sandbox'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { E2b } from './e2b.ts'
import type { Machines } from './providers/machines.ts'

const NOTE = `Your commands and file tools work in a Linux sandbox at E2B, on a copy of the project at the same path.
- Changes to the project's files are copied both ways for you. Ignored files, links, secrets and .git are not, so there is no repository: install dependencies first, and leave commits to the person.
- Outside the project you may write anything with no request. It is lost when the sandbox ends, which an idle one does.`

export default definePlugin({
  inject: ['agents', 'kernel', 'prompt', 'sandbox', 'subprocess'],
  config: z.strictObject({
    template: z._default(z.string().check(z.minLength(1)), 'base'),
    idleMinutes: z._default(z.number().check(z.positive()), 15),
  }),
  apply(ctx, config) {
    if (process.platform === 'win32')
      throw new BridleError('UNSUPPORTED', 'A project keeps its path at E2B, so a Windows path cannot go. Use WSL.')
    let loaded: Machines | undefined
    async function machines(): Promise<Machines> {
      const { Machines } = await import('./providers/machines.ts')
      return (loaded ??= new Machines(ctx, config))
    }

    ctx.effect(() => () => loaded?.close())
    ctx.provide('e2b', { use: async (...args) => (await machines()).use(...args) } satisfies E2b)
    ctx.provide('world', {
      spawn: async (...args) => (await machines()).spawn(...args),
      terminal: async (...args) => (await machines()).terminal(...args),
    } satisfies World)
    ctx.prompt.context(ctx, 'e2b', () => [{ key: 'e2b', label: 'Working at E2B', text: NOTE }])

    // Jobs, terminals and lasting shells read and change files while nothing starts or exits.
    ctx.on('tools/execute', async ({ agent, tool }, next) => {
      if (tool.card !== 'terminal') return next()
      await loaded?.catchUp(agent)
      return next().finally(() => loaded?.catchUp(agent))
    })
    ctx.on('agent/turn-stopping', (agent) => loaded?.catchUp(agent))
    ctx.on('agent/disposing', (agent) => loaded?.close(agent))
  },
})
