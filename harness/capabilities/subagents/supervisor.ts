import type { Jobs } from '#capabilities/jobs/jobs'
import type { Worktrees } from '#capabilities/worktrees/worktrees'
import type { Agent } from '#core/agent/agent'
import type { Agents } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import { userMessage, type UserMessage } from '#core/llm/messages'
import { children, type Child } from './events.ts'
import { OUTCOME_WORDS } from './report.ts'
import { Run, type RunOptions } from './run.ts'
import { askForJson, outputParser } from './structured-output.ts'
import type { SubagentProvider, SubagentRequest, SubagentResult, SubagentRun, Subagents } from './subagents.ts'

export interface Limits {
  maxDepth: number
  maxUnsettled: number
}

const NAME_LENGTH = 40

function uniqueName(siblings: readonly Child[], { name, prompt }: SubagentRequest): string {
  const whole = (name?.trim() || prompt.trim()).slice(0, 200).split('\n')[0]!.replaceAll('"', '')
  const short = whole.length > NAME_LENGTH ? whole.slice(0, NAME_LENGTH + 1).replace(/\s+\S*$/, '') : whole
  const base = short.trim().toWellFormed() || 'Subagent'
  const taken = new Set(siblings.map((child) => child.name))
  let candidate = base
  for (let count = 2; taken.has(candidate); count++) candidate = `${base} ${count}`
  return candidate
}

const fromParent = (text: string, label: string): UserMessage => userMessage(text, { source: 'parent', label })

/** Starts children, follows each to its end, and keeps a tree's agents together. */
export class Supervisor implements Subagents {
  readonly #agents: Agents
  readonly #jobs: Jobs
  readonly #worktrees: Worktrees
  readonly #limits: Limits
  readonly #providers = new Registry<SubagentProvider>('subagent provider')
  readonly #sources = new Registry<() => [string, SubagentProvider][]>('source of subagent providers')
  readonly #runs = new WeakMap<Agent, Run>()
  /** Children that are being made, and so are not yet in their parent's log. */
  readonly #starting = new WeakMap<Agent, number>()

  constructor({ agents, jobs, worktrees }: Context, limits: Limits) {
    this.#worktrees = worktrees
    this.#jobs = jobs
    this.#agents = agents
    this.#limits = limits
  }

  provider(ctx: Context, name: string, provider: SubagentProvider): () => Promise<void> {
    return this.#providers.add(ctx, name, provider)
  }

  source(ctx: Context, name: string, list: () => [string, SubagentProvider][]): () => Promise<void> {
    return this.#sources.add(ctx, name, list)
  }

  async start(parent: Agent, request: SubagentRequest): Promise<SubagentRun> {
    const { prompt, schema, signal, background, continuable = false, callId } = request
    const parse = schema && (await outputParser(schema))
    const child = await this.#create(parent, request)
    const name = uniqueName(parent.session.project(children), request)
    child.session.append('session/titled', { title: name })
    child.followup(fromParent(schema ? `${prompt}\n\n${askForJson(schema)}` : prompt, `Task: ${name}`))
    const info = { id: child.id, name, continuable, callId }
    const run = this.#follow(parent, child, info, { parse })
    const jobId = background ? this.#toBackground(parent, run, name) : undefined
    const stop = (): void => child.cancel()
    if (signal?.aborted) stop()
    else if (!background) signal?.addEventListener('abort', stop)
    const result = run.result.then(async (settled) => {
      signal?.removeEventListener('abort', stop)
      if (!continuable && !child.busy) await child.dispose().catch(console.error)
      return settled
    })
    return { id: child.id, name, jobId, result }
  }

  async message(parent: Agent, name: string, text: string, signal?: AbortSignal): Promise<void> {
    const { end, ...info } = this.#named(parent, name)
    if (end && !info.continuable) {
      throw new BridleError(
        'NOT_CONTINUABLE',
        `"${name}" ${OUTCOME_WORDS[end.outcome]} and is not continuable. Start another.`,
      )
    }
    const child = await this.#agents.resume(info.id)
    signal?.throwIfAborted()
    child.steer(fromParent(text, 'Message from the parent agent'))
    const run = this.runOf(child) ?? this.#follow(parent, child, info, { tell: 'inject' })
    if (run.options.tell === 'inject') this.#toBackground(parent, run, info.name)
  }

  async interrupt(parent: Agent, name: string): Promise<SubagentResult> {
    const run = this.runOf(this.#agents.get(this.#named(parent, name).id))
    if (!run) throw new BridleError('NOT_RUNNING', `"${name}" is not working.`)
    run.options.tell = undefined
    run.child.cancel()
    return run.result
  }

  runOf(child: Agent | undefined): Run | undefined {
    const run = child && this.#runs.get(child)
    return run?.active ? run : undefined
  }

  /** Follows a turn that the parent did not ask for, such as one on a message from the person. */
  adopt(child: Agent): void {
    const parent = this.#agents.parentOf(child)
    const known = parent?.session.project(children).find(({ id }) => id === child.id)
    if (!parent || !known || this.runOf(child)) return
    const { end: _, ...info } = known
    this.#follow(parent, child, info, { tell: 'inject' })
  }

  liveChildren(parent: Agent): Agent[] {
    return this.#agents.list().filter(({ session }) => session.header.parentId === parent.id)
  }

  async disposeChildren(parent: Agent): Promise<void> {
    const live = this.liveChildren(parent)
    const results = live.flatMap((child) => this.runOf(child)?.result ?? [])
    await Promise.all([...results, ...live.map((child) => child.dispose())])
  }

  #follow(parent: Agent, child: Agent, info: Child, options: RunOptions): Run {
    const hasOwnWorktree = child.cwd !== parent.cwd
    const handOver = hasOwnWorktree ? () => this.#worktrees.handOver(child) : undefined
    const run = new Run(parent, child, info, { ...options, handOver })
    this.#runs.set(child, run)
    return run
  }

  #toBackground(parent: Agent, run: Run, title: string): string {
    run.options.tell = 'notify'
    parent.expect(run.result)
    const childId = run.child.id
    return this.#jobs.start(parent, { kind: 'agent', title, childId, quiet: true, run: (job) => run.asJob(job) })
  }

  #named(parent: Agent, name: string): Child {
    const all = parent.session.project(children)
    const child = all.find((each) => each.name === name || each.id === name)
    if (child) return child
    const known = all.map((each) => `"${each.name}"`).join(', ') || 'none'
    throw new BridleError('NO_SUBAGENT', `You have no subagent "${name}". Yours are: ${known}.`)
  }

  async #create(parent: Agent, request: SubagentRequest): Promise<Agent> {
    const { maxDepth, maxUnsettled } = this.#limits
    const { provider: name = 'fresh', signal } = request
    const sourced = [...this.#sources.visible().values()].flatMap((list) => list())
    const providers = new Map([...sourced, ...this.#providers.visible()])
    const provider = providers.get(name)
    const starting = this.#starting.get(parent) ?? 0
    signal?.throwIfAborted()
    if (!provider) throw new BridleError('NO_PROVIDER', `"${name}" is none of ${[...providers.keys()].join(', ')}.`)
    if (this.#agents.lineage(parent).length > maxDepth) {
      throw new BridleError('TOO_DEEP', `Subagents nest at most ${maxDepth} deep. Do this yourself.`)
    }
    if (starting + parent.session.project(children).filter(({ end }) => !end).length >= maxUnsettled) {
      throw new BridleError('TOO_MANY_SUBAGENTS', `You have ${maxUnsettled} unfinished subagents. Wait for some.`)
    }
    this.#starting.set(parent, starting + 1)
    const title = request.name ?? request.prompt
    const made = request.worktree
      ? this.#worktrees.create({ project: parent.project, title, parent }, (own) => provider(parent, request, own))
      : provider(parent, request, parent.session.header.worktree)
    return made.finally(() => this.#starting.set(parent, this.#starting.get(parent)! - 1))
  }
}
