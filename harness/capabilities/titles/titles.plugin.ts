import { setTimeout } from 'node:timers/promises'
import type {} from '#capabilities/commands/commands'
import { clip } from '#capabilities/compaction/tokens'
import { transcriptOf } from '#capabilities/compaction/transcript'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { latest } from '#core/session/events'
import { cleanTitle, rename } from './rename.ts'

const SYSTEM =
  'Write a title of at most six words for the task in this transcript, in the language of the person. Reply with the title alone.'

/** Long enough for `bridle run` to exit without starting a request that it would not wait for. */
const IDLE_MS = 300
const TRANSCRIPT_TOKENS = 600

const titled = latest('session/titled')

export default definePlugin({
  inject: ['commands', 'llm'],
  apply(ctx) {
    const { commands, llm } = ctx
    const pending = new WeakMap<Agent, AbortController>()
    const tried = new WeakSet<Agent>()

    async function generate(agent: Agent, signal: AbortSignal): Promise<void> {
      const { session } = agent
      const model = session.summary.model ?? llm.defaultModel()
      if (llm.provider(model.provider).hidden) return
      await setTimeout(IDLE_MS, undefined, { signal, ref: false })
      const opening = session.history.filter((message) => !('key' in message && message.key)).slice(0, 2)
      const messages = [userMessage(clip(transcriptOf(opening), TRANSCRIPT_TOKENS))]
      const { text, usage } = await llm.complete({ model, system: SYSTEM, messages, quick: true }, signal)
      if (usage) session.append('usage/aside', { purpose: 'title', usage })
      const title = cleanTitle(
        text
          .trim()
          .split('\n')[0]!
          .replaceAll(/^["“'*#\s]+|["”'*.。\s]+$/g, ''),
      )
      // The person may have named it in the meantime.
      if (title && !session.project(titled)) session.append('session/titled', { title })
    }

    // Only while the agent is idle: a local server answers one request at a time, so a title would hold up a turn.
    ctx.on('agent/status', (agent) => {
      pending.get(agent)?.abort()
      const { summary, header } = agent.session
      if (agent.busy || summary.status !== 'completed' || header.parentId) return
      if (tried.has(agent) || agent.session.project(titled)) return
      const controller = new AbortController()
      pending.set(agent, controller)
      // Without one, the session goes by the first line of its first message.
      void generate(agent, controller.signal)
        .catch(() => {})
        .then(() => controller.signal.aborted || tried.add(agent))
    })
    ctx.on('agent/disposing', (agent) => pending.get(agent)?.abort())

    commands.register(ctx, {
      name: 'rename',
      description: 'Give this session a title',
      hint: 'TITLE',
      run: ({ session }, title) => rename(session, title),
    })
  },
})
