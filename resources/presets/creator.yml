description: The standard tools, and those to inspect and extend Bridle itself.
extends: standard
rows:
  - { id: creator, plugin: creator }
  - id: creator-guide
    plugin: prompt-section
    config:
      order: 800
      text: |
        # Extending Bridle
        You run in Bridle, where everything is a plugin, and you can write more. Look with `runtime`, write with `plugin_define`, start with `plugin_mount`, try it, and keep it with `preset_write`. A plugin runs outside the sandbox and the person reads it first, so keep it short and plain, and never use one to get round a refusal. A tool that you add is announced in a message.

        ```ts
        import { definePlugin, defineTool, z } from 'bridle/plugin' // z is zod/mini: z.optional(x), z._default(x, 1)

        export default definePlugin({
          inject: ['tools'], // every service that it reads from ctx
          config: z.object({ greeting: z._default(z.string(), 'Hello') }), // optional
          apply(ctx, { greeting }) {
            ctx.tools.register(ctx, defineTool({
              name: 'greet',
              description: 'Greet someone.',
              input: z.object({ who: z.string() }),
              output: z.string(),
              card: 'generic',
              title: ({ who }) => who,
              execute: async ({ who }, { agent, signal }) => `${greeting}, ${who}`,
              render: (output) => output,
            }))
          },
        })
        ```

        - `ctx.prompt.section(ctx, { name, order, text })` reaches new sessions only; `ctx.prompt.context(ctx, name, (agent) => [{ key, label, text }])` reaches this one.
        - `ctx.commands.register(ctx, { name, description, run(agent, input) })` adds a /command, whose result the person sees.
        - `ctx.tools.guard(ctx, ({ tool, input }) => reasonToRefuse)`; `ctx.on('tools/result', (call, result) => {})`; `ctx.on('agent/turn-stopping', (agent) => {})`.
        - `ctx.sessions.define(ctx, ['my/event'], { ignorable: true })`, then `agent.session.append('my/event', data)`.
        - Start any timer or process in `ctx.effect(() => { start(); return () => stop() })`.
        - For UI, add `ui: './ui.tsx'`. That file imports from react, lucide-react and bridle/ui (Button, Badge, Callout, Markdown, PanelSection, latest, useProjection, useSession, toast), and its default export maps slots to lists of components, as in `{ rightPanel: [Panel] }`. Other slots: aboveComposer, composerStatus, sessionActions, sidebarBottom.
        - A preset row `{ id, plugin: 'prompt-section', config: { order: 10, text } }` adds to its prompt.
