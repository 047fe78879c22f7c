import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'

export default definePlugin({
  inject: ['api', 'agents', 'sessions', 'store'],
  apply(ctx) {
    const { api, agents, sessions, store } = ctx

    api.method(ctx, 'sessions.list', (query) => store.list(query).map(({ id }) => sessions.summary(id)))
    api.method(ctx, 'sessions.get', ({ id }) => sessions.summary(id))
    api.method(ctx, 'sessions.create', async (fields) => (await agents.create(fields)).session.summary)
    api.method(ctx, 'sessions.fork', ({ id, length }) => {
      const fork = sessions.fork(id, length)
      fork.close()
      return fork.summary
    })

    api.method(ctx, 'agents.send', async ({ id, text, delivery }) => {
      const agent = await agents.resume(id)
      agent[delivery](userMessage(text))
      // The client forgets its draft once this returns.
      agent.session.commit()
    })
    api.method(ctx, 'agents.unqueue', async ({ id, messageId }) => {
      const agent = await agents.resume(id)
      const queued = agent.inbox.some(({ message }) => message.id === messageId)
      if (queued) agent.session.append('inbox/dropped', { id: messageId })
      return queued
    })
    api.method(ctx, 'agents.stop', ({ id }) => agents.get(id)?.cancel())
    api.method(ctx, 'agents.wake', async ({ id }) => (await agents.resume(id)).wake())
    api.method(ctx, 'agents.close', ({ id }) => agents.get(id)?.dispose())
  },
})
