import { fileHistory, netChanges, type Batch, type FilesChanged } from '#capabilities/checkpoints/events'
import type { Restoration, Restored } from '#capabilities/checkpoints/results'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { latest } from '#core/session/events'
import type { Session } from '#core/session/session'
import type {} from './events.ts'
import type { Rewind } from './rewind.ts'

/** What the person chose is not part of the conversation, so it survives a rewind. */
const CHOICES = /^(model\/selected|budget\/set|plan\/mode|sandbox\/|approval\/(policy|rule))/
const LISTED_PATHS = 30
const REASONS = {
  conflict: 'It has been changed since, on the same lines.',
  lost: 'Its contents are not kept.',
  stale: 'It has changed since the preview.',
}

const lastRewind = latest('rewind/conversation')

function tell(session: Session, label: string, what: string, paths: string[]): void {
  if (paths.length === 0) return
  const rest = paths.length > LISTED_PATHS ? [`and ${paths.length - LISTED_PATHS} more`] : []
  const text = [`${what} Read them again before you rely on them:`, ...paths.slice(0, LISTED_PATHS), ...rest].join('\n')
  const message = userMessage(text, { source: 'rewind', label, key: crypto.randomUUID() })
  session.append('inbox/queued', { delivery: 'inject', message })
}

function batchesFrom({ session }: Agent, turn: number): Batch[] {
  if (session.events[turn]?.type !== 'turn/start') throw new BridleError('NO_TURN', 'No turn starts at that event.')
  return session
    .project(fileHistory)
    .batches.filter((batch) => (batch.turn ?? batch.rewoundTo ?? (batch.by === 'kept' ? batch.seq : -1)) >= turn)
}

export default definePlugin({
  inject: ['agents', 'checkpoints', 'sessions'],
  apply(ctx) {
    const { agents, checkpoints, sessions } = ctx

    async function preview(agent: Agent, turn: number): Promise<Restoration[]> {
      await checkpoints.settled(agent.cwd)
      return checkpoints.plan(agent, netChanges(batchesFrom(agent, turn)))
    }

    async function restore(
      agent: Agent,
      plan: Restoration[],
      about: Omit<FilesChanged, 'by' | 'changes'> & { label: string },
      objection: (file: Restoration) => keyof typeof REASONS | undefined,
    ): Promise<Restored> {
      const refused = plan.flatMap((file) => {
        const why = file.state === 'lost' ? 'lost' : objection(file)
        return why ? { path: file.path, reason: REASONS[why] } : []
      })
      const left = new Set(refused.map(({ path }) => path))
      const done = await checkpoints.restore(
        agent,
        plan.filter(({ path }) => !left.has(path)),
        about,
      )
      tell(agent.session, about.label, `The person changed these files (${about.label}).`, done.paths)
      return { ...done, failed: [...refused, ...done.failed] }
    }

    async function undo(agent: Agent, seq: number): Promise<Restored> {
      const batch = agent.session.project(fileHistory).batches.find((each) => each.seq === seq)
      if (batch?.by !== 'person') throw new BridleError('NOTHING_TO_UNDO', 'That event is not a rewind or a revert.')
      const plan = await checkpoints.plan(agent, netChanges([batch]))
      const about = {
        label: batch.undoes === undefined ? 'Undo' : 'Redo',
        turn: batch.turn,
        rewoundTo: batch.rewoundTo,
        undoes: seq,
      }
      return restore(agent, plan, about, ({ state }) => (state === 'conflict' ? state : undefined))
    }

    /** A copy, since the log only grows. Every projection is then right as it is, and the original is the undo. */
    function continueFrom(agent: Agent, turn: number, restored: Restored): Session {
      const { events, summary } = agent.session
      const copy = sessions.fork(agent.id, turn)
      const later = events.slice(turn)
      for (const { type, data } of later) if (CHOICES.test(type)) copy.append(type, data)
      if (turn > events.findIndex(({ type }) => type === 'turn/start'))
        copy.append('session/titled', { title: summary.title })
      const kept = netChanges(agent.session.project(fileHistory).batches.filter(({ seq }) => seq > turn))
      const changes = kept.flatMap(({ spans, ...file }) => spans.map((span) => ({ ...file, ...span })))
      if (changes.length > 0) copy.append('files/changed', { by: 'kept', changes })
      const paths = kept.map(({ path }) => path)
      tell(copy, 'Files kept', 'Later turns were taken back, but their changes to these files were kept.', paths)
      const turns = later.filter(({ type }) => type === 'turn/start').length
      copy.append('rewind/conversation', {
        from: agent.id,
        turns,
        files: restored.paths.length,
        restored: restored.seq,
      })
      copy.close()
      return copy
    }

    function whileIdle<T>(agent: Agent, work: () => Promise<T>): Promise<T> {
      if (agent.expecting) throw new BridleError('AGENT_BUSY', 'Its subagents are working. Stop the agent first.')
      return agent.exclusive(work)
    }

    async function retire(agent: Agent): Promise<void> {
      agent.session.append('session/archived', { archived: true })
      await agent.dispose()
    }

    sessions.define(ctx, ['rewind/conversation'], { ignorable: true })
    ctx.provide('rewind', {
      preview,
      undo,
      async rewind(agent, { turn, conversation, files }) {
        if (conversation && agent.session.header.parentId)
          throw new BridleError('IS_SUBAGENT', "A subagent's conversation goes with its parent's. Rewind that one.")
        const seen = new Map(files.map(({ path, before }) => [path, before]))
        const result = await whileIdle(agent, async () => {
          const plan = (await preview(agent, turn)).filter(({ path }) => seen.has(path))
          const restored = await restore(agent, plan, { label: 'Rewind', rewoundTo: turn }, ({ path, before }) =>
            seen.get(path) === before ? undefined : 'stale',
          )
          return { ...restored, session: conversation ? continueFrom(agent, turn, restored).summary : undefined }
        })
        if (conversation) await retire(agent)
        return result
      },
      async revert(agent, file, { hunk, turn, force }) {
        const plan = await checkpoints.plan(agent, [file], hunk)
        if (plan[0]?.state === 'conflict' && !force)
          throw new BridleError('CHANGED_SINCE', `${file.path} has been changed since, on the same lines.`)
        return restore(agent, plan, { label: 'Revert', turn }, () => undefined)
      },
      async undoConversation(agent) {
        const rewound = agent.session.project(lastRewind)
        if (!rewound) throw new BridleError('NOTHING_TO_UNDO', 'This session did not come from a rewind.')
        const original = await agents.resume(rewound.from)
        const { restored: seq } = rewound
        const restored = await whileIdle(agent, async () =>
          seq === undefined ? { paths: [], failed: [] } : undo(original, seq),
        )
        original.session.append('session/archived', { archived: false })
        await retire(agent)
        return { ...restored, session: original.session.summary }
      },
    } satisfies Rewind)
  },
})
