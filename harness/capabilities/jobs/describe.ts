import type { Job } from './events.ts'

const ENDINGS: Record<Job['status'], string> = {
  running: 'is running',
  done: 'has finished',
  failed: 'has failed',
  stopped: 'was stopped',
  interrupted: 'was cut off when Bridle quit',
}

const TITLE_LENGTH = 100

/** One line for the model on where a job stands. */
export function describeJob({
  id,
  title,
  status,
  exitCode,
}: Pick<Job, 'id' | 'title' | 'status' | 'exitCode'>): string {
  const code = exitCode === undefined ? '' : ` (exit code ${exitCode})`
  return `${id} (${title.split('\n')[0]!.slice(0, TITLE_LENGTH)}) ${ENDINGS[status]}${code}.`
}
