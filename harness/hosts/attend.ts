import { describeNeed, describeRule, visible, type ApprovalDetails, type PendingRequest } from '#api/approvals'
import type { Question } from '#capabilities/questions/events'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'

export interface Choice {
  label: string
  /** In `bridle chat`. */
  key: string
  lasting?: true
  answer: unknown
}

/** A request to the person, in plain text. */
export interface Decision {
  title: string
  text: string
  choices: Choice[]
  refusal(comment?: string): unknown
}

/** How a host without a window puts things to the person. `signal` aborts when the request is withdrawn. */
export interface Attendant {
  decide(decision: Decision, request: PendingRequest, signal: AbortSignal): Promise<unknown>
  ask(question: Question, request: PendingRequest, signal: AbortSignal): Promise<string>
}

function approval({ tool, title, card, input, needs, rules }: ApprovalDetails): Decision {
  const lasting: Choice[] = [
    { key: 's', label: 'Allow for this session', lasting: true, answer: { allow: 'session' } },
    { key: 'p', label: 'Allow in this project', lasting: true, answer: { allow: 'project' } },
  ]
  const field = ([name, value]: [string, unknown]): string =>
    `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`
  // The title and the needs say these already.
  const fields = Object.entries(input ?? {}).filter(
    ([name, value]) => value !== title && !(card === 'terminal' && name === 'request'),
  )
  const lines = [
    ...fields.map(field),
    ...needs.map((need) => `It needs to ${describeNeed(need)}. ${need.reason}`),
    ...rules.map(describeRule).map(({ subject, may }) => `If allowed for longer: ${subject} ${may}.`),
  ]
  return {
    title: visible(`${tool} ${title}`),
    text: visible(lines.join('\n')),
    choices: [{ key: 'y', label: 'Allow once', answer: { allow: 'once' } }, ...(rules.length > 0 ? lasting : [])],
    refusal: (comment) => ({ allow: false, comment }),
  }
}

async function answerTo(request: PendingRequest, attendant: Attendant, signal: AbortSignal): Promise<unknown> {
  switch (request.kind) {
    case 'approval':
      return attendant.decide(approval(request.details), request, signal)
    case 'plan': {
      const plan: Decision = {
        title: 'Go ahead with this plan?',
        text: visible(request.details.plan),
        choices: [{ key: 'y', label: 'Accept the plan', answer: { accepted: true } }],
        refusal: (comment) => ({ accepted: false, comment }),
      }
      return attendant.decide(plan, request, signal)
    }
    case 'code': {
      const { action, consequence, files } = request.details
      const code: Decision = {
        title: `Allow the agent to ${action}?`,
        text: visible([...files.map(({ name, text }) => `--- ${name} ---\n${text}`), consequence].join('\n')),
        choices: [{ key: 'y', label: 'Run this code', answer: { allow: true } }],
        refusal: (comment) => ({ allow: false, comment }),
      }
      return attendant.decide(code, request, signal)
    }
    case 'question': {
      const answers: string[] = []
      for (const question of request.details.questions) answers.push(await attendant.ask(question, request, signal))
      return answers
    }
    default:
      throw new Error('Only the window can show this kind of request.')
  }
}

/** Puts each agent's requests to the person, one at a time for each tree. One that cannot be put stops its agent. */
export function attend(ctx: Context, attendant: Attendant): void {
  const { agents, person } = ctx
  const shown = new Map<string, { id: string; withdrawal: AbortController }>()
  async function put(request: PendingRequest, signal: AbortSignal): Promise<void> {
    try {
      const answer = await answerTo(request, attendant, signal)
      if (!signal.aborted) person.answer(request.id, answer)
    } catch (error) {
      if (signal.aborted) return
      console.error(`The agent was stopped: ${describeError(error).message}`)
      agents.get(request.sessionId)?.cancel()
    }
  }
  person.attend(ctx)
  ctx.on('person/requests', () => {
    const pending = person.pending()
    for (const [root, { id, withdrawal }] of shown) {
      if (pending.some((request) => request.id === id)) continue
      shown.delete(root)
      withdrawal.abort()
    }
    for (const request of pending) {
      const root = request.lineage[0]!
      if (shown.has(root)) continue
      const withdrawal = new AbortController()
      shown.set(root, { id: request.id, withdrawal })
      void put(request, withdrawal.signal)
    }
  })
}

/** These hosts show no queue, so a message that waited in it would surprise the person at the next turn. */
export function stopAndForget(agent: Agent): void {
  agent.cancel()
  const unsent = agent.inbox.filter(({ message }) => message.source === 'person')
  for (const { message } of unsent) agent.session.append('inbox/dropped', { id: message.id })
}

/** For a session that was opened only in case it would be wanted: editors open one with each new panel. */
export async function closeOrDiscard({ agents }: Context, agent: Agent): Promise<void> {
  await agent.dispose()
  const { summary, history } = agent.session
  if (!summary.title && !summary.worktree && history.length + agent.inbox.length === 0) await agents.delete(agent.id)
}
