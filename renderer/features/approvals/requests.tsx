import { Inbox as InboxIcon } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { create } from 'zustand'
import type { PendingRequest } from '#api/approvals'
import { call, subscribe } from '../../app/connection.ts'
import { useEntries } from '../../app/feature.ts'
import { PageLink } from '../../app/page-link.tsx'
import { useOptionalSession } from '../../app/session.tsx'
import { setWaiting, useSummary } from '../../app/state/sessions.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Badge } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import './approvals.css'

const useRequests = create<{ requests: PendingRequest[] }>(() => ({ requests: [] }))

export function followRequests(): void {
  subscribe('requests.watch', {}, (requests) => {
    useRequests.setState({ requests })
    setWaiting(
      'requests',
      requests.map(({ sessionId }) => sessionId),
    )
  })
}

function AgentLink({ id }: { id: string }): ReactNode {
  const session = useSummary(id, (known) => known)
  return (
    <button type="button" className="truncate" onClick={() => session && openSession(session)}>
      {session?.title || t('Agent')}
    </button>
  )
}

type AnyView = ComponentType<{ details: unknown; answer(value: unknown): void }>

/** `path` names the agents from the one in view down to the asker. */
function RequestCard({
  request,
  path,
  project,
}: {
  request: PendingRequest
  path: string[]
  project?: string
}): ReactNode {
  const { id, kind, details } = request
  const View = useEntries('requestViews').find((views) => views[kind])?.[kind] as AnyView | undefined
  return (
    <div className="request">
      {path.length > 0 && (
        <div className="row request-asker">
          {project && <span>{project}</span>}
          {path.map((each) => (
            <AgentLink key={each} id={each} />
          ))}
        </div>
      )}
      <Boundary>
        {View && <View details={details} answer={(answer) => attempt(call('requests.answer', { id, answer }))} />}
      </Boundary>
    </div>
  )
}

/** The oldest request of this agent or of one below it. */
export function RequestsAboveComposer(): ReactNode {
  const id = useOptionalSession()?.id ?? ''
  const [first, ...rest] = useRequests(({ requests }) => requests).filter(({ lineage }) => lineage.includes(id))
  if (!first) return null
  return (
    <div>
      <RequestCard key={first.id} request={first} path={first.lineage.slice(first.lineage.indexOf(id) + 1)} />
      {rest.length > 0 && <p className="request-more">{t('{count} more waiting', { count: rest.length })}</p>}
    </div>
  )
}

function InboxEntry({ request }: { request: PendingRequest }): ReactNode {
  const project = useSummary(request.lineage[0], (session) => session?.cwd.split(/[\\/]/).at(-1))
  return <RequestCard request={request} path={request.lineage} project={project} />
}

export function InboxPage(): ReactNode {
  const requests = useRequests((state) => state.requests)
  if (requests.length === 0) {
    return (
      <EmptyState icon={InboxIcon} title={t('No agent is waiting for you')}>
        {t('Approvals and questions from all your agents gather here.')}
      </EmptyState>
    )
  }
  return (
    <div className="scrolls grow">
      <section className="stack inbox" aria-label={t('Requests')}>
        {requests.map((request) => (
          <InboxEntry key={request.id} request={request} />
        ))}
      </section>
    </div>
  )
}

export function InboxLink(): ReactNode {
  const count = useRequests(({ requests }) => requests.length)
  return (
    <PageLink page="inbox" icon={InboxIcon} title={t('Inbox')}>
      {count > 0 && <Badge tone="warn">{count}</Badge>}
    </PageLink>
  )
}
