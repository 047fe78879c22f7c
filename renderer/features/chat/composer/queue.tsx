import { Clock, CornerDownRight, Pencil, Play, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { InboxItem } from '#api/log'
import { call } from '../../../app/connection.ts'
import { useTab } from '../../../app/session.tsx'
import { t } from '../../../language/translate.ts'
import { IconButton } from '../../../ui/button.tsx'
import { attempt } from '../../../ui/toast.tsx'
import { typedText } from '../conversation/content.tsx'
import { isEditable, takeBack, unqueue } from './actions.ts'

export function Queue({ queued, isRunning }: { queued: InboxItem[]; isRunning: boolean }): ReactNode {
  const tab = useTab()
  if (queued.length === 0) return null
  return (
    <ul className="queue" aria-label={t('Queued messages')}>
      {queued.map((item, index) => (
        <li key={item.message.id} className="row">
          {item.delivery === 'steer' ? <CornerDownRight /> : <Clock />}
          <span className="grow truncate">{typedText(item.message.content).slice(0, 300)}</span>
          <small>
            {!isRunning ? t('Not sent') : item.delivery === 'steer' ? t('At the next step') : t('After this turn')}
          </small>
          {!isRunning && index === 0 && (
            <IconButton
              icon={Play}
              label={t('Send now')}
              onClick={() => attempt(call('agents.wake', { id: tab.sessionId! }))}
            />
          )}
          {isEditable(item) && (
            <IconButton icon={Pencil} label={t('Edit')} onClick={() => attempt(takeBack(tab, [item]))} />
          )}
          <IconButton icon={X} label={t('Remove')} onClick={() => attempt(unqueue(tab, item))} />
        </li>
      ))}
    </ul>
  )
}
