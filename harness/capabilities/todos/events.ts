import type { Projection } from '#core/session/events'

export interface Todo {
  text: string
  status: 'pending' | 'active' | 'done'
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'todos/changed': { items: Todo[] }
  }
}

export const todoList: Projection<readonly Todo[]> = {
  init: () => [],
  apply(items, { type, data }) {
    if (type === 'session/forked' && data.child) return []
    return type === 'todos/changed' ? data.items : items
  },
  copy: (state) => state,
}
