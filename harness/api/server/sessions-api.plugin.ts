import { existsSync } from 'node:fs'
import { rename } from '#capabilities/titles/rename'
import type { Agent } from '#core/agent/agent'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textBlocks, textOf, userMessage, type ContentBlock } from '#core/llm/messages'

export default definePlugin({
  inject: ['api', 'agents', 'attachments', 'commands', 'sessions', 'store', 'worktrees'],
  apply(ctx) {
    const { api, agents, attachments, commands, sessions, store, worktrees } = ctx
    /** How long the log was when a client last sent something. */
    const sentAt = new WeakMap<Agent, number>()

    function readyToWork(id: string): Promise<Agent> {
      const { cwd } = sessions.header(id)
      if (existsSync(cwd)) return agents.resume(id)
      throw new BridleError('NO_FOLDER', `${cwd} was moved or deleted. Locate the project to go on.`)
    }

    api.method(ctx, 'sessions.list', (query) => store.list(query).map(({ id }) => sessions.summary(id)))
    api.method(ctx, 'sessions.get', ({ id }) => sessions.summary(id))
    api.method(ctx, 'sessions.create', async ({ worktree, ...fields }) => {
      const agent = await (worktree
        ? worktrees.create({ ...worktree, project: resolveFolder(fields.cwd) }, (made) =>
            agents.create({ ...fields, worktree: made }),
          )
        : agents.create(fields))
      return agent.session.summary
    })
    api.method(ctx, 'sessions.fork', ({ id, length }) => {
      const fork = sessions.fork(id, length)
      fork.close()
      return fork.summary
    })
    api.method(ctx, 'sessions.rename', ({ id, title }) => sessions.edit(id, (session) => rename(session, title)))
    api.method(ctx, 'sessions.archive', ({ id, archived }) =>
      sessions.edit(id, (session) => session.append('session/archived', { archived })),
    )
    api.method(ctx, 'sessions.delete', ({ id }) => agents.delete(id))

    api.method(ctx, 'agents.send', async ({ id, text, files, delivery }) => {
      const agent = await readyToWork(id)
      sentAt.set(agent, agent.session.events.length)
      if (files.length === 0 && (await commands.run(agent, text))) return
      const decoded = files.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }))
      const content: ContentBlock[] = text.trim() ? textBlocks(text) : []
      agent[delivery](userMessage([...content, ...(await attachments.attach(id, decoded))]))
      // The client forgets its draft once this returns.
      agent.session.commit()
    })
    api.method(ctx, 'agents.wait', async ({ id }) => {
      const agent = await agents.resume(id)
      const end = await agent.settled()
      const recent = agent.session.events.slice(sentAt.get(agent))
      if (sentAt.has(agent) && recent.every(({ type }) => type !== 'turn/end'))
        return { answer: recent.findLast((event) => event.type === 'command/output')?.data.output ?? '' }
      return {
        ...end,
        answer: textOf(agent.session.history.findLast(({ role }) => role === 'assistant')?.content ?? []),
      }
    })
    api.method(ctx, 'agents.unqueue', async ({ id, messageId }) => {
      const agent = await agents.resume(id)
      const queued = agent.inbox.some(({ message }) => message.id === messageId)
      if (queued) agent.session.append('inbox/dropped', { id: messageId })
      return queued
    })
    api.method(ctx, 'agents.stop', ({ id }) => agents.get(id)?.cancel())
    api.method(ctx, 'agents.wake', async ({ id }) => (await readyToWork(id)).wake())
    api.method(ctx, 'agents.close', ({ id }) => agents.get(id)?.dispose())
  },
})
