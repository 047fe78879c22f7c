import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage, type UserMessage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import type { Session } from '#core/session/session'
import { describeJob } from '../describe.ts'
import { jobList, type Job, type JobEnd } from '../events.ts'
import type { Jobs, JobSpec, JobWait } from '../jobs.ts'
import { NOTICE_CHARS, RunningJob } from './running-job.ts'

const TITLE_LENGTH = 2000
/** Marks a session that has running jobs, so that a crash can be found without reading any log. */
const MARK = 'jobs:'

/** Goes on counting in a fork, whose model remembers the ids of the original. */
const startedCount: Projection<number> = {
  init: () => 0,
  apply: (count, { type }) => (type === 'job/started' ? count + 1 : count),
}

function notice(job: Job, output = ''): UserMessage {
  const line = describeJob(job)
  const text = [`[From Bridle, not the person] ${line}`, job.summary, output && `Its last output:\n${output}`]
  return userMessage(text.filter(Boolean).join('\n'), { source: 'jobs', label: line })
}

interface Owned {
  jobs: Map<string, RunningJob>
  /** Reruns that are still in the pipeline, by the controller that stops each. */
  reruns: Map<AbortController, Promise<unknown>>
}

export class LocalJobs implements Jobs {
  readonly #services: Pick<Context, 'sandbox' | 'sessions' | 'state' | 'tools'>
  readonly #maxRunning: number
  readonly #owned = new WeakMap<Agent, Owned>()

  constructor({ sandbox, sessions, state, tools }: Context, maxRunning: number) {
    this.#services = { sandbox, sessions, state, tools }
    this.#maxRunning = maxRunning
  }

  start(owner: Agent, spec: JobSpec): string {
    const { session } = owner
    const { kind, title, call, childId } = spec
    // Children have limits of their own.
    const counted = this.#running(session).filter((job) => job.kind !== 'agent')
    if (kind !== 'agent' && counted.length >= this.#maxRunning) {
      throw new BridleError('TOO_MANY_JOBS', `${this.#maxRunning} jobs are running already. Stop one, or wait for it.`)
    }
    call?.signal.throwIfAborted()
    const id = `job-${session.project(startedCount) + 1}`
    const repeatable = call && (kind === 'command' || kind === 'workflow')
    const rerun = repeatable ? { name: call.tool.name, arguments: JSON.stringify(call.input) } : undefined
    this.#services.state.set(MARK + session.id, {})
    session.append('job/started', { id, kind, title: title.slice(0, TITLE_LENGTH), callId: call?.id, rerun, childId })
    const running = new RunningJob(session, id, () => this.#services.sandbox.policy(owner).outputDir)
    this.#of(owner).jobs.set(id, running)
    // Whoever waits for the agent's answer waits for a workflow too, but not for a server.
    if (kind === 'workflow') owner.expect(running.ended)
    this.#run(owner, id, running, spec).catch((error: unknown) => console.error(`The end of ${id} was lost:`, error))
    return id
  }

  list(owner: Agent): readonly Job[] {
    return owner.session.project(jobList)
  }

  async read(owner: Agent, id: string, wait?: JobWait): Promise<{ job: Job; unread: string }> {
    const running = this.#of(owner).jobs.get(id)
    if (wait) await running?.wait(wait)
    const job = this.#find(owner, id)
    // A job of an earlier process has only its log.
    return { job, unread: running?.takeUnread() ?? job.output.slice(-NOTICE_CHARS) }
  }

  async stop(owner: Agent, id: string, by: 'owner' | 'person'): Promise<void> {
    if (this.#find(owner, id).status !== 'running') return
    const running = this.#of(owner).jobs.get(id)!
    running.expected ||= by === 'owner'
    running.controller.abort(new BridleError('CANCELLED', 'The job was stopped.'))
    await running.ended
  }

  async rerun(owner: Agent, id: string): Promise<void> {
    const { rerun, callId } = this.#find(owner, id)
    if (!rerun) throw new BridleError('NO_RERUN', 'Only commands and workflows can be run again.')
    const { reruns } = this.#of(owner)
    const controller = new AbortController()
    const request = { ...rerun, id: crypto.randomUUID(), parentId: callId }
    const result = this.stop(owner, id, 'person').then(() =>
      this.#services.tools.prepare(owner, request, controller.signal).run(),
    )
    reruns.set(controller, result)
    const { content, errorCode } = await result.finally(() => reruns.delete(controller))
    if (errorCode) throw new BridleError(errorCode, textOf(content))
    const label = `The person ran ${id} again.`
    owner.inject(userMessage(`${label}\n${textOf(content)}`, { source: 'jobs', label }))
  }

  async stopAll(owner: Agent): Promise<void> {
    const reruns = this.#owned.get(owner)?.reruns
    if (!reruns) return
    for (const controller of reruns.keys()) controller.abort()
    const stops = this.#running(owner.session).map(({ id }) => this.stop(owner, id, 'person'))
    await Promise.allSettled([...stops, ...reruns.values()])
  }

  sweep(): void {
    const { state, sessions } = this.#services
    for (const [id] of state.entries(MARK)) {
      try {
        // Opening it calls `closeLeftovers`.
        sessions.edit(id, () => {})
      } catch (error) {
        // Otherwise its writer is alive, or it cannot be opened here.
        if (describeError(error).code === 'NO_SESSION') state.set(MARK + id, undefined)
      }
    }
  }

  /** For a session that has just been opened, in which nothing can be running yet. */
  closeLeftovers(session: Session): void {
    for (const job of this.#running(session)) {
      session.append('job/ended', { id: job.id, status: 'interrupted' })
      if (job.kind === 'agent') continue
      session.append('inbox/queued', { delivery: 'inject', message: notice({ ...job, status: 'interrupted' }) })
    }
    if (this.#services.state.get(MARK + session.id)) this.#unmark(session)
  }

  async #run(owner: Agent, id: string, running: RunningJob, spec: JobSpec): Promise<void> {
    const { signal } = running.controller
    let end: JobEnd
    try {
      end = await spec.run({ id, signal, write: (text) => running.write(text) })
    } catch (error) {
      end = { status: 'failed', summary: describeError(error).message }
    }
    await running.end(() => {
      owner.session.append('job/ended', { id, ...(signal.aborted ? { status: 'stopped' } : end) })
      if (this.#running(owner.session).length === 0) this.#unmark(owner.session)
      if (spec.quiet || running.expected || running.watched) return
      const job = this.#find(owner, id)
      // A stop must not set the agent going again.
      if (job.status === 'stopped') owner.inject(notice(job))
      else owner.notify(notice(job, running.takeUnread(NOTICE_CHARS)))
    })
  }

  #unmark(session: Session): void {
    session.commit()
    this.#services.state.set(MARK + session.id, undefined)
  }

  #running(session: Session): Job[] {
    return session.project(jobList).filter(({ status }) => status === 'running')
  }

  #of(owner: Agent): Owned {
    if (!this.#owned.has(owner)) this.#owned.set(owner, { jobs: new Map(), reruns: new Map() })
    return this.#owned.get(owner)!
  }

  #find(owner: Agent, id: string): Job {
    const jobs = this.list(owner)
    const job = jobs.find((each) => each.id === id)
    if (job) return job
    const known = jobs.map((each) => each.id).join(', ') || 'none'
    throw new BridleError('NO_JOB', `There is no job "${id}". Your jobs: ${known}.`)
  }
}
