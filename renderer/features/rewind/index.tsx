import { History, Undo2 } from 'lucide-react'
import { lazy, useEffect, type ReactNode } from 'react'
import { fileHistory } from '#api/changes'
import type { UserItem } from '#api/conversation'
import type { SessionEvent } from '#api/log'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { useOptionalSession, useProjection, useSession, useSessionScope, useTab } from '../../app/session.tsx'
import { useDraft } from '../../app/state/drafts.ts'
import { t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import { attempt } from '../../ui/toast.tsx'
import { typedText } from '../chat/conversation/content.tsx'
import { undo, undoConversation } from './actions.ts'
import './rewind.css'

const RewindDialog = lazy(() => import('./rewind-dialog.tsx'))

const DEEDS: Record<string, (what: string) => string> = {
  Rewind: (what) => t('You rewound {what}', { what }),
  Revert: (what) => t('You reverted {what}', { what }),
}

function RewindButton({ item }: { item: UserItem }): ReactNode {
  const session = useSession()
  const { readOnly } = useSessionScope()
  const { turns } = useProjection(fileHistory)
  const index = turns.findLastIndex(({ opener }) => opener === item.seq)
  if (readOnly || index < 0) return null

  function open(): void {
    const later = turns.slice(index)
    const { seq: turn, title } = later[0]!
    const { unwatched } = later.find((each) => each.unwatched) ?? {}
    const point = { session, turn, title, text: typedText(item.message.content), turns: later.length, unwatched }
    showDialog((close) => <RewindDialog point={point} close={close} />)
  }

  const isRunning = session.status === 'running'
  const label = isRunning ? t('Stop the agent to rewind') : t('Rewind to before this message')
  return <IconButton icon={History} label={label} disabled={isRunning} onClick={open} />
}

function Notice({ onUndo, children }: { onUndo?: () => Promise<void>; children: ReactNode }): ReactNode {
  const { readOnly } = useSessionScope()
  return (
    <div className="row rewind-event">
      <History />
      <span className="truncate">{children}</span>
      {onUndo && !readOnly && (
        <Button variant="ghost" className="rewind-small" icon={Undo2} onClick={() => attempt(onUndo())}>
          {t('Undo')}
        </Button>
      )}
    </div>
  )
}

function FilesRestored({ event: { seq, data } }: { event: SessionEvent<'files/changed'> }): ReactNode {
  const { id } = useSession()
  const { batches } = useProjection(fileHistory)
  if (!data.label) return null
  const isUndone = batches.some(({ undoes }) => undoes === seq)
  const what =
    data.changes.length === 1 ? data.changes[0]!.path : t('{count file|files}', { count: data.changes.length })
  return (
    <Notice onUndo={isUndone ? undefined : () => undo(id, seq)}>
      {DEEDS[data.label]?.(what) ?? t('You put back {what}', { what })}
    </Notice>
  )
}

function ConversationRewound({ event }: { event: SessionEvent<'rewind/conversation'> }): ReactNode {
  const { id } = useSession()
  const { turns, files } = event.data
  const hasGoneOn = (useProjection(fileHistory).turns.at(-1)?.seq ?? 0) > event.seq
  return (
    <Notice onUndo={hasGoneOn ? undefined : () => undoConversation(id)}>
      {files > 0
        ? t('You rewound {turns turn|turns} and {files file|files}', { turns, files })
        : t('You rewound {turns turn|turns}', { turns })}
    </Notice>
  )
}

/** The time that a person takes to write a message hides the first scan of a large project. */
function ScanWhileTyping(): ReactNode {
  const tab = useTab()
  const folder = useOptionalSession()?.worktree?.cwd ?? tab.cwd
  const isTyping = useDraft(tab).text !== ''
  useEffect(() => {
    // Whatever is wrong with the folder is reported when the message is sent.
    if (isTyping) call('checkpoints.prepare', { folder }).catch(() => {})
  }, [isTyping, folder])
  return null
}

export default {
  order: 60,
  aboveComposer: [ScanWhileTyping],
  messageActions: [RewindButton],
  eventViews: [{ 'files/changed': FilesRestored, 'rewind/conversation': ConversationRewound }],
  settingsPages: [
    { id: 'checkpoints', title: t('Checkpoints'), icon: History, Component: lazy(() => import('./storage-page.tsx')) },
  ],
} satisfies Feature
