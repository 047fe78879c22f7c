import { FolderLock } from 'lucide-react'
import type { ReactNode } from 'react'
import { visible, type TrustStatus } from '#api/approvals'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalSession, useTab } from '../../app/session.tsx'
import { persisted } from '../../app/state/persisted.ts'
import { rich, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { attempt } from '../../ui/toast.tsx'

const FILES_SHOWN = 6

/** By project, the configuration that the person chose to go on without. */
const useDeclined = persisted<{ digests: Record<string, string> }>('declined-trust', { digests: {} })

const decline = ({ project, digest }: TrustStatus): void =>
  useDeclined.setState(({ digests }) => ({ digests: { ...digests, [project]: digest } }))

export function listFiles({ files }: TrustStatus): string {
  const names = visible(files.slice(0, FILES_SHOWN).join(', '))
  return files.length > FILES_SHOWN
    ? t('{names} and {count} more', { names, count: files.length - FILES_SHOWN })
    : names
}

/** An agent takes its configuration when it starts, so the question comes in a new tab. */
export function TrustNotice(): ReactNode {
  const { cwd } = useTab()
  const { data: status, reload } = useQuery('trust.status', useOptionalSession() ? undefined : { project: cwd })
  const declined = useDeclined(({ digests }) => digests[status?.project ?? ''])
  if (!status || status.state === 'trusted' || status.files.length === 0 || declined === status.digest) return null
  return (
    <Callout
      icon={FolderLock}
      tone="accent"
      title={
        status.state === 'changed' ? t('This project’s configuration has changed') : t('Do you trust this project?')
      }
      actions={
        <>
          <Button onClick={() => attempt(call('trust.grant', status).finally(reload))}>{t('Trust')}</Button>
          <Button onClick={() => decline(status)}>{t('Go on without it')}</Button>
        </>
      }
    >
      {rich(
        'It comes with configuration that can run programs outside the sandbox: {files}. Agents work without it until you trust it.',
        { files: <span className="mono">{listFiles(status)}</span> },
      )}
    </Callout>
  )
}
