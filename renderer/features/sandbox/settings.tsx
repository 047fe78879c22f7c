import { ShieldAlert, ShieldCheck, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import { BACKEND_TITLES, listPromises, type Protection, type Rejection } from '#api/sandbox'
import { useQuery } from '../../app/queries.ts'
import { fromHost, t } from '../../language/translate.ts'
import { Button, CopyButton } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { Badge, type Tone } from '../../ui/status.tsx'
import './sandbox.css'

const LEVELS: Record<Protection['level'], { label: string; tone: Tone }> = {
  enforced: { label: t('Enforced'), tone: 'ok' },
  checked: { label: t('Put back'), tone: 'warn' },
  asks: { label: t('Asks you'), tone: 'warn' },
  partial: { label: t('In part'), tone: 'warn' },
}

function Missing({
  rejection: { backend, reason, advice },
  retry,
}: {
  rejection: Rejection
  retry: () => void
}): ReactNode {
  return (
    <Callout
      icon={ShieldAlert}
      tone="warn"
      title={t('Not available: {backend}', { backend: fromHost(BACKEND_TITLES[backend]) })}
      actions={<Button onClick={retry}>{t('Test again')}</Button>}
    >
      <div className="stack sandbox-advice">
        <p>{fromHost(reason)}</p>
        {advice && <p>{fromHost(advice.text)}</p>}
        {advice?.commands && (
          <div className="row">
            <pre className="mono grow">{advice.commands}</pre>
            <CopyButton text={advice.commands} />
          </div>
        )}
      </div>
    </Callout>
  )
}

export default function SandboxSettings(): ReactNode {
  const { data, error, reload } = useQuery('sandbox.status', {})
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  const { backend, rejected } = data
  return (
    <>
      {backend ? (
        <Callout
          icon={ShieldCheck}
          tone="ok"
          title={t('Commands are confined by {backend}', { backend: fromHost(BACKEND_TITLES[backend.name]) })}
        >
          {t('Bridle tested it on this machine, and saw it refuse a write outside the project.')}
        </Callout>
      ) : (
        <Callout icon={ShieldX} tone="danger" title={t('No sandbox works on this machine')}>
          {t('Agents can read and edit files, but their commands are refused unless you turn their sandbox off.')}
        </Callout>
      )}
      {rejected.map((rejection) => (
        <Missing key={rejection.backend} rejection={rejection} retry={reload} />
      ))}
      {backend && (
        <RowGroup title={t('What holds here')}>
          {listPromises(backend.enforcement).map(({ promise, note, level }) => (
            <Row key={promise} title={fromHost(promise)} description={fromHost(note)}>
              <Badge tone={LEVELS[level].tone}>{LEVELS[level].label}</Badge>
            </Row>
          ))}
        </RowGroup>
      )}
    </>
  )
}
