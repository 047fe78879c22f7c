import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'
import type { Todo } from './events.ts'

const item = z.object({ text: nonBlank.check(z.maxLength(500)), status: z.enum(['pending', 'active', 'done']) })

const progress = (items: Todo[]): string =>
  `${items.filter(({ status }) => status === 'done').length} of ${items.length} done`

const todo = defineTool({
  name: 'todo',
  description:
    'Replace your to-do list, which the person sees. Use it for work of three or more steps, and keep it current.',
  input: z.object({ items: z.array(item).check(z.maxLength(100)) }),
  output: z.string(),
  card: 'generic',
  title: ({ items }) => items.find(({ status }) => status === 'active')?.text ?? progress(items),
  async execute({ items }, { agent }) {
    agent.session.append('todos/changed', { items })
    return progress(items)
  },
  render: (text) => text,
})

export default definePlugin({
  inject: ['tools'],
  apply: (ctx) => void ctx.tools.register(ctx, todo),
})
