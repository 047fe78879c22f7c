import { CornerLeftUp, Network, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ToolItem } from '#api/conversation'
import { children } from '#api/team'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { useOptionalProjection, useOptionalSession, useProjection, useSession } from '../../app/session.tsx'
import { descendants, useSessions, useSummary } from '../../app/state/sessions.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Badge, StatusDot } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { AgentRow, AgentTree, InChild } from './tree.tsx'

/** Under a call that started one child, that child. A call that started many has a view of its own. */
function StartedChild({ item }: { item: ToolItem }): ReactNode {
  const [child, another] = useProjection(children).filter(({ callId }) => callId === item.callId)
  if (!child || another) return null
  return (
    <div className="agent-card">
      <InChild child={child}>
        <AgentRow child={child} />
      </InChild>
    </div>
  )
}

/** Between turns the composer has no Stop, though the work goes on. */
function StillWorking(): ReactNode {
  const session = useOptionalSession()
  const working = useOptionalProjection(children)?.filter(({ end }) => !end) ?? []
  if (!session || session.status === 'running' || working.length === 0) return null
  return (
    <div className="row faint">
      <StatusDot status="running" />
      <span className="truncate grow">
        {t('Waiting for {working}', { working: working.map(({ name }) => name).join(', ') })}
      </span>
      <Button className="agents-stop" icon={Square} onClick={() => attempt(call('agents.stop', { id: session.id }))}>
        {t('Stop all')}
      </Button>
    </div>
  )
}

function ParentLink(): ReactNode {
  const parent = useSummary(useSession().parentId, (summary) => summary)
  if (!parent) return null
  return (
    <Button
      variant="ghost"
      icon={CornerLeftUp}
      title={t('Started by {title}', { title: parent.title })}
      onClick={() => openSession(parent)}
    >
      {t('Parent')}
    </Button>
  )
}

function AgentsAtWork({ sessionId }: { sessionId: string }): ReactNode {
  const running = useSessions(
    ({ byId }) => descendants(byId, sessionId).filter(({ status }) => status === 'running').length,
  )
  const isNeeded = useSessions(({ byId, waiting }) => {
    const asking = Object.values(waiting).flat()
    return descendants(byId, sessionId).some(({ id }) => asking.includes(id))
  })
  if (running === 0) return null
  const label = isNeeded ? t('A subagent is waiting for you') : t('Subagents at work: {running}', { running })
  return (
    <Badge tone={isNeeded ? 'warn' : 'accent'}>
      <span className="agents-at-work" role="img" aria-label={label} title={label}>
        <Network /> {running}
      </span>
    </Badge>
  )
}

export default {
  order: 20,
  rightPanel: [AgentTree],
  aboveComposer: [StillWorking],
  toolExtras: [StartedChild],
  sessionActions: [ParentLink],
  sessionMarks: [AgentsAtWork],
} satisfies Feature
