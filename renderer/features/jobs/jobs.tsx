import { Activity, RotateCw, Square } from 'lucide-react'
import { lazy, Suspense, useState, type ReactNode } from 'react'
import type { ToolItem } from '#api/conversation'
import { jobList, type Job } from '#api/jobs'
import { call } from '../../app/connection.ts'
import { useOptionalProjection, useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { t } from '../../language/translate.ts'
import { IconButton, ListButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, Loading } from '../../ui/empty-state.tsx'
import { formatDuration } from '../../ui/format.ts'
import { PanelSection } from '../../ui/panel-section.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { useNow } from '../../ui/use-now.ts'
import { plainOutput } from '../chat/conversation/tool-body.tsx'
import { openChild, selectJob, showJob, useSelection } from './state.ts'
import { WorkflowProgress } from './workflow-progress.tsx'

const JobOutput = lazy(() => import('./job-output.tsx'))

/** The side panel keeps every running job in view, and this many that have ended. */
const ENDED_SHOWN = 5

const firstLine = ({ title }: Job): string => title.trim().split('\n')[0]!

const lastLine = ({ output, summary }: Job): string =>
  summary ?? (plainOutput(output.slice(-2000)).split('\n').at(-1) || t('No output'))

function JobStatus({ job: { status } }: { job: Job }): ReactNode {
  return status === 'interrupted' ? (
    <StatusDot status="stopped" label={t('Cut off when Bridle quit')} />
  ) : (
    <StatusDot status={status} />
  )
}

function RunningFor({ since }: { since: number }): ReactNode {
  const seconds = Math.max(0, Math.floor((useNow(1000) - since) / 1000))
  return seconds < 10 ? `${seconds}s` : formatDuration(seconds * 1000)
}

function Outcome({ job: { status, startedAt, endedAt, exitCode } }: { job: Job }): ReactNode {
  const { readOnly } = useSessionScope()
  const { updatedAt } = useSession()
  // The end of such a job is logged only when the session is next opened.
  if (status === 'interrupted') return t('cut off')
  if (exitCode) return t('exit {exitCode}', { exitCode })
  return endedAt || readOnly ? formatDuration((endedAt ?? updatedAt) - startedAt) : <RunningFor since={startedAt} />
}

function Actions({ job }: { job: Job }): ReactNode {
  const { log, readOnly } = useSessionScope()
  const [rerunning, setRerunning] = useState(false)
  if (readOnly) return null
  const target = { id: log.header.id, jobId: job.id }
  function rerun(): void {
    setRerunning(true)
    selectJob(target.id)
    attempt(call('jobs.rerun', target).finally(() => setRerunning(false)))
  }
  return (
    <>
      {job.rerun && <IconButton icon={RotateCw} label={t('Run again')} disabled={rerunning} onClick={rerun} />}
      {job.status === 'running' && (
        <IconButton
          icon={Square}
          className="job-stop"
          label={t('Stop job')}
          onClick={() => attempt(call('jobs.stop', target))}
        />
      )}
    </>
  )
}

function JobDetail({ job }: { job: Job }): ReactNode {
  if (job.kind === 'workflow') {
    return (
      <div className="stack job-workflow">
        <WorkflowProgress job={job} />
        {job.output && <pre>{job.output.slice(-20_000)}</pre>}
        {job.summary && <pre aria-label={t('Result')}>{job.summary}</pre>}
      </div>
    )
  }
  if (!job.output) {
    return (
      <p className="faint job-note">
        {job.summary ?? (job.status === 'running' ? t('No output yet.') : t('No output.'))}
      </p>
    )
  }
  return (
    <Suspense fallback={<Loading />}>
      <JobOutput key={job.id} job={job} />
    </Suspense>
  )
}

function JobRow({ job, current, text }: { job: Job; current?: boolean; text?: string }): ReactNode {
  const { log, readOnly } = useSessionScope()
  const [inDialog, setInDialog] = useState(false)
  function open(): void {
    if (job.childId) openChild(job.childId)
    // The bottom panel always shows the present.
    else if (readOnly) setInDialog(true)
    else showJob(log.header.id, job.id)
  }
  return (
    <li className="row job-row" aria-label={firstLine(job)}>
      <ListButton title={job.title} aria-current={current} onClick={open}>
        <JobStatus job={job} />
        <span className="grow truncate">{text ?? firstLine(job)}</span>
        <small className="faint">
          <Outcome job={job} />
        </small>
      </ListButton>
      <Actions job={job} />
      {inDialog && (
        <Dialog wide title={firstLine(job)} onClose={() => setInDialog(false)}>
          <div className="column job-dialog">
            <JobDetail job={job} />
          </div>
        </Dialog>
      )}
    </li>
  )
}

export function JobsSection(): ReactNode {
  const jobs = useProjection(jobList)
  const running = jobs.filter(({ status }) => status === 'running')
  // A child that has ended is in the tree.
  const ended = jobs.filter(({ status, childId }) => status !== 'running' && !childId).slice(-ENDED_SHOWN)
  if (running.length + ended.length === 0) return null
  return (
    <PanelSection
      title={t('Jobs')}
      aside={running.length > 0 && <span className="job-count">{t('{count} running', { count: running.length })}</span>}
    >
      <ul className="job-list">
        {[...running, ...ended.toReversed()].map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </ul>
    </PanelSection>
  )
}

function JobBrowser({ jobs }: { jobs: Job[] }): ReactNode {
  const { id } = useSessionScope().log.header
  const selectedId = useSelection((selection) => selection.jobs[id])
  const shown = jobs.find((job) => job.id === selectedId) ?? jobs.at(-1)!
  return (
    <div className="columns">
      <div className="column" role="group" aria-label={t('Job output')} key={id}>
        <JobDetail job={shown} />
      </div>
      <ul className="job-list job-switch" aria-label={t('All jobs')}>
        {jobs.toReversed().map((job) => (
          <JobRow key={job.id} job={job} current={job === shown} />
        ))}
      </ul>
    </div>
  )
}

export function JobsPanel(): ReactNode {
  const jobs = useOptionalProjection(jobList)?.filter(({ childId }) => !childId)
  if (jobs?.length) return <JobBrowser jobs={jobs} />
  return (
    <EmptyState icon={Activity} title={t('No jobs')}>
      {t('Servers, long commands and workflows that this agent starts appear here.')}
    </EmptyState>
  )
}

/** Under a tool call: how the job that it started is getting on. */
export function CallJobs({ item }: { item: ToolItem }): ReactNode {
  const job = useProjection(jobList).find(({ callId }) => callId === item.callId)
  if (!job) return null
  return (
    <div className="job-in-call">
      {job.kind === 'workflow' ? (
        <WorkflowProgress job={job} />
      ) : (
        <ul className="job-list">
          <JobRow job={job} text={lastLine(job)} />
        </ul>
      )}
    </div>
  )
}
