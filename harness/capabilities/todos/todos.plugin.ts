import { definePlugin } from '#core/kernel/plugin'
import type { Projection } from '#core/session/events'
import { todoList } from './events.ts'

/** Whether the call that last wrote the list may have left the model's history. */
const outOfSight: Projection<boolean> = {
  init: () => false,
  apply: (state, { type }) => type === 'surface/replace' || (state && type !== 'todos/changed'),
}

export default definePlugin({
  inject: ['sessions', 'prompt'],
  apply(ctx) {
    ctx.sessions.define(ctx, ['todos/changed'], { ignorable: true })
    ctx.prompt.context(ctx, 'todos', ({ session }) => {
      const items = session.project(todoList)
      if (items.length === 0 || !session.project(outOfSight)) return []
      const lines = items.map(({ text, status }) => `- [${status}] ${text}`)
      return [{ key: 'todos', label: 'To-do list', text: `Your to-do list:\n${lines.join('\n')}` }]
    })
  },
})
