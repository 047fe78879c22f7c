import { appendFileSync, mkdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import { clip } from '#capabilities/compaction/tokens'
import { planMode } from '#capabilities/plan/events'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, textOf, userMessage } from '#core/llm/messages'
import { latest, type Projection, type SessionEvent } from '#core/session/events'
import type { ToolCall } from '#core/tools/tool'
import { spillFolder } from '#native-sandbox/default-policy'
import type { HookRun } from '../events.ts'
import type { Hook, HookEvent } from './config.ts'
import { callFields, meetsCondition, namesOf } from './dialects.ts'
import { runHook, type Answer } from './run.ts'

const MAX_TOKENS = 4000
const CONFINED = 'It ran in the sandbox, because this project is not trusted. `bridle trust` changes that.'
const BLOCKABLE = ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest']

export interface Occasion {
  /** What a matcher is tried on. With neither this nor a call, every hook of the event runs. */
  subject?: string
  call?: ToolCall
  fields?: (hook: Hook) => object
  signal?: AbortSignal
  only?: (hook: Hook) => boolean
}

export type Answered = Answer & { hook: Hook }

const turnId: Projection<number> = { init: () => 0, apply: (id, { type, seq }) => (type === 'turn/start' ? seq : id) }
const lastReply = latest('assistant/message')

/** The part of Claude Code's transcript format that hooks read. */
function transcriptLine({ type, data, time }: SessionEvent): string {
  const line = (role: string, content: unknown): string =>
    `${JSON.stringify({ type: role, timestamp: new Date(time), message: { role, content } })}\n`
  if (type === 'user/message' && !data.message.key) return line('user', textOf(data.message.content))
  if (type === 'assistant/message') return line('assistant', textBlocks(textOf(data.message.content)))
  return ''
}

function outcomesOf(
  event: string,
  { verdict, reason = '', halt, context, input, message, failure }: Answer,
): [HookRun['outcome'], string][] {
  const outcomes = {
    allow: 'allowed',
    ask: 'asked',
    block: BLOCKABLE.includes(event) ? 'blocked' : 'objected',
  } as const
  const all: [HookRun['outcome'], string | undefined][] = [
    ['failed', failure],
    ['said', message],
    ['context', context],
    ['changed', input && event === 'PreToolUse' ? JSON.stringify(input, null, 2) : undefined],
    ['stopped', halt],
  ]
  const told = all.filter((pair): pair is [HookRun['outcome'], string] => !!pair[1])
  return verdict && (verdict !== 'allow' || reason) ? [...told, [outcomes[verdict], reason]] : told
}

/** Picks an agent's hooks for an occasion, runs them side by side, and logs what they did. */
export class Runner {
  hooks: Hook[] = []
  /** Set when a hook has asked for the turn to end. */
  halt?: string
  readonly running = new Set<Promise<unknown>>()
  readonly ended = new AbortController()
  readonly #ctx: Context
  readonly #agent: Agent
  #transcribed = 0

  constructor(ctx: Context, agent: Agent) {
    this.#ctx = ctx
    this.#agent = agent
  }

  get lastAnswer(): string {
    return textOf(this.#agent.session.project(lastReply)?.message.content ?? [])
  }

  async run(event: HookEvent, occasion: Occasion = {}): Promise<Answered[]> {
    const { subject, call, only } = occasion
    const chosen = new Map<string, Hook>()
    for (const hook of this.hooks) {
      if (hook.event !== event || only?.(hook) === false) continue
      const names = call ? namesOf(hook, call) : subject && [subject]
      if (names && !names.some((name) => hook.matcher.test(name))) continue
      if (!call || (await meetsCondition(hook, call))) chosen.set(JSON.stringify([hook.command, hook.args]), hook)
    }
    const awaited = [...chosen.values()].flatMap((hook) => {
      const answer = this.#runOne(hook, occasion)
      const tracked: Promise<unknown> = Promise.allSettled([answer]).then(() => this.running.delete(tracked))
      this.running.add(tracked)
      return hook.async ? [] : answer
    })
    return Promise.all(awaited)
  }

  async #runOne(hook: Hook, { call, fields, signal }: Occasion): Promise<Answered> {
    const { event, command, args = [] } = hook
    const payload = {
      ...this.#commonFields(),
      hook_event_name: event,
      ...(call && callFields(hook, call)),
      ...fields?.(hook),
    }
    const stop = AbortSignal.any([this.ended.signal, ...(signal && !hook.async ? [signal] : [])])
    const full = await this.#execute(hook, payload, stop)
    if (stop.aborted) return { hook }
    const { context, reason, message, failure } = full
    const answer: Answer = hook.async ? { context, message: message ?? reason, failure } : full
    for (const key of ['context', 'reason'] as const) answer[key] &&= clip(answer[key], MAX_TOKENS)
    for (const [outcome, text] of outcomesOf(event, answer)) {
      this.#agent.session.append('hook/ran', {
        event,
        command: [command, ...args].join(' '),
        outcome,
        text: clip(text, MAX_TOKENS),
      })
    }
    if (hook.async && answer.context)
      this.#agent.inject(userMessage(answer.context, { source: 'hook', key: `hook:${event}` }))
    this.halt ??= answer.halt
    return { ...answer, hook }
  }

  /** A hook from home, such as `npx prettier`, readily runs the project's own code. So that takes trust, or the sandbox. */
  async #execute(hook: Hook, payload: object, stop: AbortSignal): Promise<Answer> {
    const { sandbox, subprocess, trust } = this.#ctx
    const agent = this.#agent
    if (trust.status(agent.project).state === 'trusted') return runHook(subprocess, hook, agent, payload, stop)
    const spawn: typeof subprocess.spawn = (request) => sandbox.spawn(agent, request)
    const answer = await runHook({ environment: () => subprocess.environment(), spawn }, hook, agent, payload, stop)
    return { ...answer, failure: answer.failure && `${answer.failure}\n${CONFINED}` }
  }

  #commonFields(): object {
    const { agents, kernel, sandbox } = this.#ctx
    const { id, cwd, session } = this.#agent
    const [root] = agents.lineage(this.#agent)
    const isOpen = sandbox.mode(this.#agent) === 'danger-full-access'

    const transcript = path.join(spillFolder(kernel.home, id), 'transcript.jsonl')
    mkdirSync(path.dirname(transcript), { recursive: true, mode: 0o700 })
    if (this.#transcribed === 0) rmSync(transcript, { force: true })
    appendFileSync(transcript, session.events.slice(this.#transcribed).map(transcriptLine).join(''))
    this.#transcribed = session.events.length

    return {
      session_id: root.id,
      turn_id: `${id}:${session.project(turnId)}`,
      transcript_path: transcript,
      cwd,
      model: session.summary.model?.id,
      permission_mode: root.session.project(planMode) ? 'plan' : isOpen ? 'bypassPermissions' : 'default',
      ...(root.id !== id && { agent_id: id, agent_type: 'general-purpose', agent_transcript_path: transcript }),
    }
  }
}
