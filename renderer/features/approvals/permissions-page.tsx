import type { ReactNode } from 'react'
import type { KeptRule, TrustStatus } from '#api/approvals'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useProjects } from '../../app/state/projects.ts'
import { useTitle } from '../../app/state/sessions.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { Badge } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { RuleText } from './rule-text.tsx'
import { listFiles } from './trust-notice.tsx'

function RuleRow({ kept: { id, rule, project, sessionId }, reload }: { kept: KeptRule; reload(): void }): ReactNode {
  const title = useTitle(sessionId)
  return (
    <Row
      title={<RuleText rule={rule} />}
      description={sessionId ? t('In the session “{title}”', { title }) : t('Always in {project}', { project })}
    >
      <Button onClick={() => attempt(call('rules.revoke', { id }).finally(reload))}>{t('Revoke')}</Button>
    </Row>
  )
}

const STATES = {
  trusted: ['ok', t('Trusted')],
  changed: ['warn', t('Changed since')],
  untrusted: [undefined, t('Not trusted')],
} as const

function TrustRow({ status, reload }: { status: TrustStatus; reload(): void }): ReactNode {
  const [tone, label] = STATES[status.state]
  return (
    <Row title={status.project} description={listFiles(status) || t('It has no configuration now.')}>
      <Badge tone={tone}>{label}</Badge>
      {status.state !== 'trusted' && (
        <Button onClick={() => attempt(call('trust.grant', status).finally(reload))}>{t('Trust')}</Button>
      )}
      {status.state !== 'untrusted' && (
        <Button onClick={() => attempt(call('trust.revoke', status).finally(reload))}>{t('Revoke')}</Button>
      )}
    </Row>
  )
}

export default function PermissionsPage(): ReactNode {
  const projects = useProjects((state) => state.projects).map(({ path }) => path)
  const rules = useQuery('rules.list', {})
  const trust = useQuery('trust.list', { projects })
  const failed = [rules, trust].find(({ error }) => error)
  if (failed) return <ErrorState error={failed.error} retry={failed.reload} />
  if (!rules.data || !trust.data) return <Loading />
  return (
    <>
      <RowGroup title={t('Rules')}>
        {rules.data.map((kept) => (
          <RuleRow key={kept.id} kept={kept} reload={rules.reload} />
        ))}
        {rules.data.length === 0 && (
          <Row title={t('No rules')} description={t('Allowing a request for a session or a project adds one here.')} />
        )}
      </RowGroup>
      <RowGroup title={t('Project trust')}>
        {trust.data.map((status) => (
          <TrustRow key={status.project} status={status} reload={trust.reload} />
        ))}
        {trust.data.length === 0 && (
          <Row
            title={t('Nothing to trust')}
            description={t('None of your projects has configuration that would run outside the sandbox.')}
          />
        )}
      </RowGroup>
    </>
  )
}
