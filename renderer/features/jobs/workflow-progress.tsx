import { useState, type ReactNode } from 'react'
import { workflowSteps, type Job, type WorkflowStep } from '#api/jobs'
import { useProjection, useSessionScope } from '../../app/session.tsx'
import { useStatus } from '../../app/state/sessions.ts'
import { t } from '../../language/translate.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { openChild } from './state.ts'

const STEPS_SHOWN = 8
const URGENCY: Record<WorkflowStep['status'], number> = { failed: 0, running: 1, stopped: 2, done: 3 }

function Step({ step: { childId, name, status, summary } }: { step: WorkflowStep }): ReactNode {
  const { readOnly } = useSessionScope()
  const isWaiting = useStatus(status === 'running' && !readOnly ? childId : undefined) === 'waiting'
  return (
    <li>
      <ListButton title={summary} onClick={() => openChild(childId)}>
        <StatusDot status={isWaiting ? 'waiting' : status} />
        <span className="truncate workflow-name">{name}</span>
        <span className="grow truncate faint">{summary}</span>
      </ListButton>
    </li>
  )
}

function Phase({ title, steps }: { title: string; steps: WorkflowStep[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false)
  const count = (wanted: WorkflowStep['status']): number => steps.filter(({ status }) => status === wanted).length
  const urgent = new Set(steps.toSorted((a, b) => URGENCY[a.status] - URGENCY[b.status]).slice(0, STEPS_SHOWN))
  const shown = showsAll ? steps : steps.filter((step) => urgent.has(step))
  return (
    <section aria-label={title}>
      <header className="row">
        <h4 className="truncate">{title}</h4>
        <span className="workflow-bar" aria-hidden>
          {(['done', 'failed', 'stopped', 'running'] as const).map((status) => (
            <span key={status} data-status={status} style={{ flexGrow: count(status) }} />
          ))}
        </span>
        <small className="faint">
          {count('failed') > 0
            ? t('{done} of {count} done, {failed} failed', {
                done: count('done'),
                count: steps.length,
                failed: count('failed'),
              })
            : t('{done} of {count} done', { done: count('done'), count: steps.length })}
        </small>
      </header>
      <ul className="job-list">
        {shown.map((step) => (
          <Step key={step.childId} step={step} />
        ))}
      </ul>
      {shown.length < steps.length && (
        <Button variant="ghost" onClick={() => setShowsAll(true)}>
          {t('Show all {count}', { count: steps.length })}
        </Button>
      )}
    </section>
  )
}

export function WorkflowProgress({ job }: { job: Job }): ReactNode {
  const steps = useProjection(workflowSteps)[job.id]
  if (!steps) return null
  return (
    <div className="workflow" role="group" aria-label={t('Workflow progress')}>
      {[...Map.groupBy(steps, ({ phase }) => phase ?? t('Agents'))].map(([title, own]) => (
        <Phase key={title} title={title} steps={own} />
      ))}
    </div>
  )
}
