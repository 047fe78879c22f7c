import { Server, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button, IconButton, ListButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { attempt } from '../../ui/toast.tsx'

export default function HostDialog({ onClose }: { onClose(): void }): ReactNode {
  const known = useQuery('remote.hosts', {})
  const [host, setHost] = useState('')
  const [{ isConnecting, error, url }, setState] = useState<{ isConnecting?: true; error?: string; url?: string }>({})
  function connect(name = host.trim()): void {
    if (!name || isConnecting) return
    setHost(name)
    setState({ isConnecting: true })
    call('remote.open', { host: name }).then(
      (opened) => (opened.url ? setState(opened) : onClose()),
      (failure) => setState({ error: errorText(failure) }),
    )
  }
  // A browser opens a tab only straight from a click.
  function openTab(): void {
    window.open(url, '_blank', 'noreferrer')
    onClose()
  }
  const proceed = url ? openTab : (): void => connect()
  return (
    <Dialog
      title={t('Remote hosts')}
      description={t(
        'Work on another machine through ssh, in a window of its own. Its agents go on while you are away.',
      )}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button variant="primary" disabled={!host.trim() || isConnecting} onClick={proceed}>
            {url ? t('Open its window') : isConnecting ? t('Connecting…') : t('Connect')}
          </Button>
        </>
      }
    >
      <Field
        label={t('Host')}
        placeholder={t('user@host, or a name from ~/.ssh/config')}
        autoComplete="off"
        value={host}
        readOnly={isConnecting}
        hint={url ? t('Connected.') : t('It needs the same version of Bridle, and a login without a password.')}
        error={error}
        onChange={(event) => {
          setHost(event.target.value)
          setState({})
        }}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && proceed()}
      />
      {known.data?.length ? (
        <div role="group" aria-label={t('Opened before')}>
          {known.data.map((name) => (
            <div key={name} className="row">
              <ListButton icon={Server} onClick={() => connect(name)}>
                <span className="truncate">{name}</span>
              </ListButton>
              <IconButton
                icon={X}
                label={t('Forget {name}', { name })}
                onClick={() => attempt(call('remote.forget', { host: name }).then(known.reload))}
              />
            </div>
          ))}
        </div>
      ) : null}
    </Dialog>
  )
}
