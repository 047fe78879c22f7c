import { Server } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import { remoteHost } from '../../app/channel.ts'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import './remote.css'

const HostDialog = lazy(() => import('./host-dialog.tsx'))
const chooseHost = (): void => showDialog((close) => <HostDialog onClose={close} />)

function HostLabel(): ReactNode {
  return (
    <p
      className="row remote-host"
      title={t('Projects, agents and terminals in this window are on {remoteHost}.', { remoteHost })}
    >
      <Server /> <span className="truncate">{remoteHost}</span>
    </p>
  )
}

function OpenHost(): ReactNode {
  return <IconButton icon={Server} label={t('Remote hosts')} onClick={chooseHost} />
}

if (remoteHost) document.title = `${remoteHost} – Bridle`

export default (remoteHost
  ? { order: 1, sidebarTop: [HostLabel] }
  : {
      order: 85,
      sidebarBottom: [OpenHost],
      commands: [{ title: t('Open a remote host'), run: chooseHost }],
    }) satisfies Feature
