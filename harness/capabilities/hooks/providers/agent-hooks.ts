import type { PendingRequest } from '#capabilities/person/requests'
import type { Agent } from '#core/agent/agent'
import type { PreStep } from '#core/agent/events'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, textOf, userMessage, type UserMessage } from '#core/llm/messages'
import type { ContextNote } from '#core/prompt/prompt'
import type { SessionEvent } from '#core/session/events'
import {
  alsoAsking,
  type Decision,
  type Permission,
  type ToolCall,
  type ToolResult,
  type Verdict,
} from '#core/tools/tool'
import { validate } from '#core/validate'
import type { Found, HookEvent } from './config.ts'
import { inputFrom, responseOf } from './dialects.ts'
import { Runner, type Answered } from './runner.ts'

export { readHooks } from './config.ts'

/** How often in a row Stop hooks may send the agent back to work. */
const MAX_CONTINUATIONS = 8
const LAST_WAIT_MS = 1500

const contextOf = (answers: Answered[]): string => answers.flatMap(({ context }) => context || []).join('\n\n')

const reasonsOf = (answers: Answered[], verdict: Answered['verdict']): string =>
  answers.flatMap((answer) => (answer.verdict === verdict ? answer.reason || 'It gave no reason.' : [])).join('\n')

/** Keyed, since the conversation already shows it as the hook's own row. */
const asMessages = (event: HookEvent, text: string): UserMessage[] =>
  text ? [userMessage(`From a ${event} hook:\n${text}`, { source: 'hook', key: `hook:${event}` })] : []

/** What each event of the hook formats means for one agent. */
export class AgentHooks {
  readonly #ctx: Context
  readonly #agent: Agent
  readonly #runner: Runner
  readonly #isChild: boolean
  /** Notices and requests that have been dealt with. */
  readonly #seen = new Set<string>()
  readonly #calls = new WeakMap<ToolCall, { isAllowed: boolean; context: string }>()
  #hasStarted = false
  #continuations = 0
  #trigger = 'auto'
  #wasCompacted = false

  constructor(ctx: Context, agent: Agent) {
    this.#ctx = ctx
    this.#agent = agent
    this.#runner = new Runner(ctx, agent)
    this.#isChild = agent.session.header.parentId !== undefined
  }

  use({ hooks, skipped }: Found): void {
    this.#runner.hooks = hooks
    this.#runner.halt = undefined
    this.#continuations = 0
    for (const notice of this.#isChild ? [] : skipped) {
      if (this.#isNew(JSON.stringify(notice))) this.#agent.session.append('hook/ran', notice)
    }
  }

  dropUnless(isTrusted: boolean): void {
    this.#runner.hooks = this.#runner.hooks.filter(({ isFromProject }) => isTrusted || !isFromProject)
  }

  async beforeStep({ messages, signal, opensTurn }: PreStep): Promise<void> {
    const { session } = this.#agent
    if (!this.#hasStarted) {
      this.#hasStarted = true
      const source = session.history.length > 0 ? 'resume' : 'startup'
      const [event, subject] = this.#isChild
        ? (['SubagentStart', 'general-purpose'] as const)
        : (['SessionStart', source] as const)
      const answers = await this.#runner.run(event, { subject, fields: () => ({ source }), signal })
      // Through the inbox, so that it is still there if this turn's prompt is blocked.
      for (const message of asMessages(event, contextOf(answers))) {
        this.#agent.inject(message)
        messages.unshift(message)
      }
    }
    for (const message of messages.filter(({ source }) => source === 'person')) {
      const answers = await this.#runner.run('UserPromptSubmit', {
        fields: () => ({ prompt: textOf(message.content) }),
        signal,
      })
      const refusal = reasonsOf(answers, 'block') || answers.find(({ halt }) => halt)?.halt
      if (refusal) {
        session.append('inbox/dropped', { id: message.id })
        messages.splice(messages.indexOf(message), 1)
        if (opensTurn)
          throw new BridleError('HOOK_BLOCKED', `A hook blocked your message, and it was not sent. ${refusal}`)
      } else messages.push(...asMessages('UserPromptSubmit', contextOf(answers)))
    }
    if (this.#runner.halt) throw new BridleError('HOOK_STOPPED', `A hook stopped the turn. ${this.#runner.halt}`)
  }

  async beforeCall(call: ToolCall, next: () => Promise<Decision>): Promise<Decision> {
    const answers = this.#runner.halt ? [] : await this.#runner.run('PreToolUse', { call, signal: call.signal })
    const question = reasonsOf(answers, 'ask')
    this.#calls.set(call, { isAllowed: !question && !!reasonsOf(answers, 'allow'), context: contextOf(answers) })
    const refusal = reasonsOf(answers, 'block') || (this.#runner.halt && 'It stopped the turn.')
    if (refusal) return { decision: 'deny', reason: `A hook blocked this call. ${refusal}` }
    try {
      for (const { hook, input } of answers) {
        if (input) call.input = validate(call.tool.input, inputFrom(hook, call, input), 'BAD_HOOK', 'The new input')
      }
    } catch (error) {
      return {
        decision: 'deny',
        reason: `A hook changed this call in a way that cannot run. ${describeError(error).message}`,
      }
    }
    return alsoAsking(await next(), question ? [{ kind: 'call', reason: `A hook asks: ${question}` }] : [])
  }

  async approve(call: ToolCall, needs: Permission[], next: () => Promise<Verdict>): Promise<Verdict> {
    const answers = await this.#runner.run('PermissionRequest', { call, signal: call.signal })
    const refusal = reasonsOf(answers, 'block') || this.#runner.halt
    if (refusal) return { decision: 'deny', reason: `A hook refused this call. ${refusal}` }
    // A hook that allows `npm test` was not written to hand out paths or the network, or to undo read-only.
    const mayAllow = needs.every(({ kind }) => kind === 'call') && this.#ctx.sandbox.mode(this.#agent) !== 'read-only'
    const isAllowed = !reasonsOf(answers, 'ask') && (this.#calls.get(call)?.isAllowed || reasonsOf(answers, 'allow'))
    if (!mayAllow || !isAllowed) return next()
    this.#agent.session.append('hook/ran', {
      event: 'PermissionRequest',
      command: '',
      outcome: 'allowed',
      text: needs.map(({ reason }) => reason).join('\n'),
    })
    return { decision: 'allow' }
  }

  async afterCall(call: ToolCall, next: () => Promise<ToolResult>): Promise<ToolResult> {
    const result = await next()
    const { errorCode, content } = result
    const { signal } = call
    if (signal.aborted || errorCode === 'DENIED') return result
    const answers = await this.#runner.run('PostToolUse', {
      call,
      signal,
      // Codex has no event for a failure: it reports a command that exits with an error here.
      only: ({ isCodex }) => !errorCode || (isCodex && result.output !== undefined),
      fields: (hook) => ({ tool_response: responseOf(hook, call, result) }),
    })
    const fields = (): object => ({ error: textOf(content), is_interrupt: false })
    if (errorCode) answers.push(...(await this.#runner.run('PostToolUseFailure', { call, signal, fields })))
    const feedback = [this.#calls.get(call)?.context, reasonsOf(answers, 'block'), contextOf(answers)]
      .filter(Boolean)
      .join('\n')
    if (!feedback) return result
    const said = `[hook] ${feedback}`
    // A program gets a call's output and not its content, so the model would never see this.
    if (call.parentId) for (const message of asMessages('PostToolUse', feedback)) this.#agent.inject(message)
    return { ...result, content: [...content, ...textBlocks(said)] }
  }

  async beforeStop(signal: AbortSignal): Promise<void> {
    const event = this.#isChild ? 'SubagentStop' : 'Stop'
    const fields = (): object => ({
      stop_hook_active: this.#continuations > 0,
      last_assistant_message: this.#runner.lastAnswer,
    })
    const answers = await this.#runner.run(event, {
      subject: this.#isChild ? 'general-purpose' : undefined,
      fields,
      signal,
    })
    signal.throwIfAborted()
    const objection = reasonsOf(answers, 'block')
    if (!objection || this.#runner.halt) return
    if (++this.#continuations > MAX_CONTINUATIONS) {
      throw new BridleError(
        'HOOK_STOPPED',
        `A ${event} hook still objects after ${MAX_CONTINUATIONS} tries. ${objection}`,
      )
    }
    this.#agent.steer(asMessages(event, objection)[0]!)
  }

  observe({ type, data }: SessionEvent): void {
    if (type === 'compaction/start') this.#trigger = data.reason === 'manual' ? 'manual' : 'auto'
    if (type === 'compaction/end' && data.error) return
    const summary = type === 'compaction/end' ? data.summary : undefined
    this.#wasCompacted ||= summary !== undefined && !this.#isChild
    const trigger = this.#trigger
    this.#inBackground(type === 'compaction/start' ? 'PreCompact' : 'PostCompact', trigger, {
      trigger,
      compact_summary: summary,
    })
  }

  async afterCompaction(): Promise<ContextNote[]> {
    if (!this.#wasCompacted) return []
    this.#wasCompacted = false
    const text = contextOf(
      await this.#runner.run('SessionStart', { subject: 'compact', fields: () => ({ source: 'compact' }) }),
    )
    return text ? [{ key: 'hook:compact', label: 'Hook', text }] : []
  }

  notify({ id, kind }: PendingRequest): void {
    const type = kind === 'approval' ? 'permission_prompt' : 'elicitation_dialog'
    const message = `Bridle needs your ${kind === 'approval' ? 'permission' : 'answer'}`
    if (this.#isNew(id)) this.#inBackground('Notification', type, { notification_type: type, message, title: 'Bridle' })
  }

  async end(): Promise<void> {
    if (!this.#isChild)
      await this.#runner
        .run('SessionEnd', { subject: 'other', fields: () => ({ reason: 'other' }) })
        .catch(console.error)
    const late = new Promise((resolve) => setTimeout(resolve, LAST_WAIT_MS).unref())
    await Promise.race([Promise.all(this.#runner.running), late])
    this.abort()
  }

  abort(): void {
    this.#runner.ended.abort()
  }

  #inBackground(event: HookEvent, subject: string, fields: object): void {
    this.#runner.run(event, { subject, fields: () => fields }).catch(console.error)
  }

  #isNew(key: string): boolean {
    return !this.#seen.has(key) && !!this.#seen.add(key)
  }
}
