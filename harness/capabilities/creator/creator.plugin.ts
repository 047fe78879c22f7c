import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { Change } from '#core/kernel/rows'
import { defineTool, type ToolCall } from '#core/tools/tool'
import type { Workshop } from './workshop.ts'

const name = z.string().check(z.regex(/^[a-z][a-z0-9-]{0,39}$/, 'lower-case letters, digits and dashes'))
const source = z.string().check(z.maxLength(100_000))

export default definePlugin({
  inject: ['agents', 'kernel', 'person', 'tools'],
  apply(ctx) {
    let workshop: Promise<Workshop> | undefined

    function add<Input>(
      tool: { name: string; description: string; input: z.ZodMiniType<Input>; title(input: Input): string },
      run: (workshop: Workshop, input: Input, call: ToolCall) => string | Promise<string>,
    ): void {
      const execute = async (input: Input, call: ToolCall): Promise<string> =>
        run(await (workshop ??= import('./workshop.ts').then(({ Workshop }) => new Workshop(ctx))), input, call)
      const common = { output: z.string(), card: 'generic', timeoutMs: Infinity, render: String } as const
      ctx.tools.register(ctx, defineTool({ ...tool, ...common, execute }))
    }

    add(
      {
        name: 'runtime',
        description:
          'Inspect the harness that you run in: its running rows, its services with their methods, the live events that have listeners, your tools, or the presets with their rows.',
        input: z.object({ topic: z.enum(['rows', 'services', 'events', 'tools', 'presets']) }),
        title: ({ topic }) => topic,
      },
      async (_, { topic }, { agent }) => (await import('./inspect.ts')).TOPICS[topic](ctx, agent).join('\n'),
    )
    add(
      {
        name: 'plugin_define',
        description:
          'Write or replace a plugin. It is checked, not run. `code` becomes index.ts; `ui`, if given, becomes ui.tsx.',
        input: z.object({ name, code: source, ui: z.optional(source) }),
        title: (input) => input.name,
      },
      (shop, input, { agent }) => shop.define(agent, input),
    )
    add(
      {
        name: 'plugin_mount',
        description:
          'Start a defined plugin, in place of its running version, until this session closes. The person is shown its code and must approve. It reaches only you, unless `everywhere`, which model providers and log event types need.',
        input: z.object({ name, config: z.optional(z.looseObject({})), everywhere: z.optional(z.boolean()) }),
        title: (input) => input.name,
      },
      (shop, input, call) => shop.mount(call, input),
    )
    add(
      {
        name: 'plugin_unmount',
        description: 'Stop a plugin that you mounted, and undo all that it registered.',
        input: z.object({ name }),
        title: (input) => input.name,
      },
      (shop, input, { agent }) => shop.unmount(agent, input.name),
    )
    add(
      {
        name: 'preset_write',
        description:
          'Save a new preset for later sessions. A row inserts a plugin, built in or defined by you, or with no `plugin` changes the row of that id. The person must approve.',
        input: z.object({ name, description: z.string(), extends: z.optional(z.string()), rows: z.array(Change) }),
        title: (input) => input.name,
      },
      (shop, input, call) => shop.writePreset(call, input),
    )
  },
})
