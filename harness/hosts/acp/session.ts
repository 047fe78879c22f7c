import {
  RequestError,
  type AgentContext,
  type ContentBlock,
  type McpServer,
  type SessionModeState,
  type SessionUpdate,
  type StopReason,
} from '@agentclientprotocol/sdk'
import {
  DEFAULT_MODE,
  loggedMode,
  loggedPolicy,
  PERMISSION_PRESET_NAMES,
  PERMISSION_PRESETS,
  PRESET_WORDING,
} from '#api/approvals'
import { batch } from '#api/server/batch'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, userMessage } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'
import { closeOrDiscard, stopAndForget } from '../attend.ts'
import { readPrompt } from './prompt.ts'
import { chunk, updater, verbatim } from './updates.ts'

/** Each update replaces a running call's output, so only its end is sent. */
const OUTPUT_TAIL = 4000

/** An agent as one editor sees it. */
export class EditorSession {
  readonly id: string
  readonly #ctx: Context
  readonly #agent: Agent
  readonly #client: AgentContext
  readonly #updatesOf: ReturnType<typeof updater>
  readonly output = batch(() => this.#sendOutput())
  #cancels = 0

  constructor(ctx: Context, agent: Agent, client: AgentContext) {
    this.id = agent.id
    this.#ctx = ctx
    this.#agent = agent
    this.#client = client
    this.#updatesOf = updater(agent.cwd)
  }

  onEvent(event: SessionEvent): void {
    for (const update of this.#updatesOf(event, false)) void this.#send(update)
    if (event.type !== 'sandbox/mode' && event.type !== 'approval/policy') return
    // A preset is logged as two events.
    queueMicrotask(
      () => void this.#send({ sessionUpdate: 'current_mode_update', currentModeId: this.modes().currentModeId }),
    )
  }

  onText(kind: 'text' | 'reasoning', text: string): void {
    void this.#send(chunk(kind === 'text' ? 'agent_message' : 'agent_thought', text))
  }

  async replay(): Promise<void> {
    const updatesOf = updater(this.#agent.cwd)
    for (const update of this.#agent.session.events.flatMap((event) => updatesOf(event, true))) await this.#send(update)
  }

  async announceCommands(): Promise<void> {
    // A command that cannot be listed says why when it is typed.
    const commands = await this.#ctx.commands.list(this.#agent).catch(() => [])
    const availableCommands = commands.map(({ name, description, hint }) => ({
      name,
      description,
      input: hint ? { hint } : null,
    }))
    await this.#send({ sessionUpdate: 'available_commands_update', availableCommands })
  }

  async useServers(servers: McpServer[]): Promise<void> {
    if (servers.length === 0) return
    const byName = (pairs: { name: string; value: string }[]): object =>
      Object.fromEntries(pairs.map(({ name, value }) => [name, value]))
    const entries = servers.map(
      (server) =>
        [
          server.name,
          'url' in server
            ? { type: server.type, url: server.url, headers: byName(server.headers) }
            : { command: server.command, args: server.args, env: byName(server.env) },
        ] as const,
    )
    await this.#ctx.mcp.attach(this.#agent, Object.fromEntries(entries))
  }

  modes(): SessionModeState {
    const { session } = this.#agent
    const mode = session.project(loggedMode)?.mode ?? DEFAULT_MODE
    const policy = session.project(loggedPolicy)?.policy ?? 'on-request'
    const fitting = PERMISSION_PRESET_NAMES.filter((name) => PERMISSION_PRESETS[name].mode === mode)
    return {
      currentModeId: fitting.find((name) => PERMISSION_PRESETS[name].policy === policy) ?? fitting[0]!,
      availableModes: PERMISSION_PRESET_NAMES.map((id) => ({
        id,
        name: PRESET_WORDING[id].label,
        description: PRESET_WORDING[id].description,
      })),
    }
  }

  setMode(id: string): void {
    const preset = PERMISSION_PRESET_NAMES.find((name) => name === id)
    if (!preset) throw RequestError.invalidParams(undefined, `There is no mode "${id}".`)
    this.#ctx.approvals.setPreset(this.#agent, preset)
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const [agent, cancels] = [this.#agent, this.#cancels]
    const isCancelled = (): boolean => this.#cancels !== cancels
    const { text, files } = readPrompt(blocks, agent.cwd)
    const before = agent.session.events.length
    try {
      if (files.length > 0 || !(await this.#ctx.commands.run(agent, text))) {
        const content = [
          ...(text.trim() ? textBlocks(text) : []),
          ...(await this.#ctx.attachments.attach(agent.id, files)),
        ]
        if (!isCancelled()) agent.followup(userMessage(content))
      }
    } catch (error) {
      if (!isCancelled()) throw error
    }
    await agent.settled()
    // A command may have run no turn.
    const end = agent.session.events.slice(before).findLast((event) => event.type === 'turn/end')?.data
    if (isCancelled() || end?.outcome === 'cancelled') return 'cancelled'
    if (end?.error?.code === 'OUTPUT_LIMIT') return 'max_tokens'
    if (end?.error) throw new BridleError(end.error.code, end.error.message)
    return 'end_turn'
  }

  cancel(): void {
    this.#cancels++
    stopAndForget(this.#agent)
  }

  async close(): Promise<void> {
    this.cancel()
    await closeOrDiscard(this.#ctx, this.#agent)
  }

  #sendOutput(): void {
    for (const { kind, stream, text } of this.#agent.session.live) {
      if (kind === 'output')
        void this.#send({
          sessionUpdate: 'tool_call_update',
          toolCallId: stream,
          content: verbatim(text.slice(-OUTPUT_TAIL).toWellFormed()),
        })
    }
  }

  /** It fails only once the editor has gone, and then this process ends. */
  #send(update: SessionUpdate): Promise<void> {
    return this.#client.notify('session/update', { sessionId: this.id, update }).catch(() => {})
  }
}
