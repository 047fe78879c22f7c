import type { JobEnd } from '#capabilities/jobs/events'
import type { JobControl } from '#capabilities/jobs/jobs'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { textOf, userMessage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import type { ChildInfo } from './events.ts'
import { notice } from './report.ts'
import type { Parsed } from './structured-output.ts'
import type { SubagentResult } from './subagents.ts'

export interface RunOptions {
  /** How the parent hears of the end: not at all (the caller reports it), at once, or with its next step. */
  tell?: 'notify' | 'inject'
  parse?: (text: string) => Parsed
  handOver?: () => Promise<string>
}

const MAX_CORRECTIONS = 2

const lastWords: Projection<string> = {
  init: () => '',
  apply(text, { type, data }) {
    if (type === 'turn/start') return ''
    return (type === 'assistant/message' && textOf(data.message.content)) || text
  },
}

/** One stretch of a child's work, from a message until it and all below it are at rest. The child must be busy. */
export class Run {
  readonly child: Agent
  readonly options: RunOptions
  readonly result: Promise<SubagentResult>
  /** False from the moment that the outcome is fixed. */
  active = true
  #corrections = 0
  #output?: unknown

  constructor(parent: Agent, child: Agent, info: ChildInfo, options: RunOptions) {
    this.child = child
    this.options = options
    parent.session.append('subagent/started', info)
    this.result = this.#settle(parent, info)
  }

  /** Called when the child means to end its turn. An answer of the wrong shape goes back to it. */
  checkAnswer(): void {
    if (this.child.expecting) return
    const parsed = this.options.parse?.(this.child.session.project(lastWords))
    if (!parsed) return
    if ('output' in parsed) this.#output = parsed.output
    else if (this.#corrections++ < MAX_CORRECTIONS) {
      const text = `That answer does not match the schema. ${parsed.problem}\nSend the corrected JSON alone.`
      this.child.steer(userMessage(text, { source: 'subagents', label: 'The answer does not match its schema' }))
    } else throw new BridleError('INVALID_OUTPUT', `The answer does not match the schema. ${parsed.problem}`)
  }

  /** Lets the run be waited for and stopped as a job, whose output is a line for each call of the child's. */
  async asJob({ signal, write }: JobControl): Promise<JobEnd> {
    signal.addEventListener('abort', () => this.active && this.child.cancel())
    const stopListening = this.child.scope.ctx.on('tools/result', ({ tool, input }, { errorCode }) =>
      write(`${tool.name} ${tool.title(input).slice(0, 200).split('\n')[0]}${errorCode ? ' (failed)' : ''}\r\n`),
    )
    const { outcome, error } = await this.result.finally(stopListening)
    return {
      status: outcome === 'completed' ? 'done' : outcome === 'failed' ? 'failed' : 'stopped',
      summary: error?.message,
    }
  }

  async #settle(parent: Agent, { id, name }: ChildInfo): Promise<SubagentResult> {
    let end = await this.child.settled()
    let worktree: string | undefined
    while (this.options.handOver && worktree === undefined) {
      worktree = await this.options.handOver()
      // A message may have come meanwhile.
      if (this.child.busy) [worktree, end] = [undefined, await this.child.settled()]
    }
    this.active = false
    const outcome = end?.outcome === 'completed' || end?.outcome === 'failed' ? end.outcome : 'cancelled'
    // No one would read what its own children go on to find.
    if (outcome === 'failed') this.child.cancel()
    const output = outcome === 'completed' ? this.#output : undefined
    const result = {
      outcome,
      error: end?.error,
      text: this.child.session.project(lastWords),
      output,
      worktree,
    } as const
    parent.session.append('subagent/settled', { id, outcome, error: end?.error })
    if (this.options.tell) parent[this.options.tell](notice(name, result))
    return result
  }
}
