import type { Projection } from '#core/session/events'

export type JobKind = 'command' | 'terminal' | 'agent' | 'workflow'

interface JobStart {
  id: string
  kind: JobKind
  title: string
  /** The tool call that started the job. */
  callId?: string
  /** The call to repeat in order to run the job again. */
  rerun?: { name: string; arguments: string }
  /** The session of a child agent. */
  childId?: string
}

export interface JobEnd {
  /** `interrupted`: the process that ran it died. */
  status: 'done' | 'failed' | 'stopped' | 'interrupted'
  exitCode?: number
  /** The result, or what went wrong. */
  summary?: string
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'job/started': JobStart
    /** `skipped` characters came before `text` and were not logged. */
    'job/output': { id: string; text: string; skipped?: number }
    'job/ended': JobEnd & { id: string }
  }
}

export interface Job extends JobStart, Omit<JobEnd, 'status'> {
  status: 'running' | JobEnd['status']
  startedAt: number
  endedAt?: number
  /** The end of what was logged, with its terminal escapes. */
  output: string
  /** The length of all that was logged, so a view can tell which part of `output` is new. */
  outputLength: number
}

const OUTPUT_TAIL = 200_000

function change(jobs: readonly Job[], id: string, fields: (job: Job) => Partial<Job>): readonly Job[] {
  const index = jobs.findLastIndex((job) => job.id === id)
  return index < 0 ? jobs : jobs.with(index, { ...jobs[index]!, ...fields(jobs[index]!) })
}

/** A session's jobs, oldest first. The state is never changed in place. */
export const jobList: Projection<readonly Job[]> = {
  init: () => [],
  apply(jobs, { type, data, time }) {
    switch (type) {
      case 'job/started':
        return [...jobs, { ...data, status: 'running', startedAt: time, output: '', outputLength: 0 }]
      case 'job/output': {
        const text = data.skipped ? `\r\n[${data.skipped} characters skipped]\r\n${data.text}` : data.text
        return change(jobs, data.id, ({ output, outputLength }) => ({
          // Cut only now and then, because a cut copies the text.
          output: (output.length > 2 * OUTPUT_TAIL ? output.slice(-OUTPUT_TAIL) : output) + text,
          outputLength: outputLength + text.length,
        }))
      }
      case 'job/ended':
        return change(jobs, data.id, () => ({ ...data, endedAt: time }))
      case 'session/forked':
        return []
      default:
        return jobs
    }
  },
  copy: (state) => state,
}
