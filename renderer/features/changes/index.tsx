import { FileDiff, GitCommitHorizontal } from 'lucide-react'
import { lazy, useMemo, type ReactNode } from 'react'
import { fileHistory, netChanges } from '#api/changes'
import type { TurnEndItem } from '#api/conversation'
import type { SessionEvent } from '#api/log'
import type { Feature } from '../../app/feature.ts'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { focusedTab, hasFocusedSession, openSession, updateTab } from '../../app/state/tabs.ts'
import { rich, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Badge } from '../../ui/status.tsx'
import { useShownTurns } from './state.ts'

function useChangedCount(turn?: number): number {
  const { batches } = useProjection(fileHistory)
  return useMemo(() => netChanges(batches, turn).length, [batches, turn])
}

function Count(): ReactNode {
  const count = useChangedCount()
  return count > 0 && <Badge>{count}</Badge>
}

function TurnChanges({ item: { startSeq } }: { item: TurnEndItem }): ReactNode {
  const session = useSession()
  const { readOnly } = useSessionScope()
  const count = useChangedCount(startSeq)
  function show(): void {
    useShownTurns.setState({ [session.id]: startSeq })
    openSession(session, { view: 'changes' })
  }
  if (count === 0) return null
  return (
    <Button variant="ghost" className="rewind-small" icon={FileDiff} disabled={readOnly} onClick={show}>
      {t('{count file|files} changed', { count })}
    </Button>
  )
}

function Committed({ event: { data } }: { event: SessionEvent<'review/committed'> }): ReactNode {
  return (
    <div className="row rewind-event">
      <GitCommitHorizontal />
      <span className="truncate">
        {rich('You committed {files file|files} as {commit}: {subject}', {
          files: data.files,
          commit: <code>{data.commit}</code>,
          subject: data.subject,
        })}
      </span>
    </div>
  )
}

function toggleChanges(): void {
  const tab = focusedTab()
  if (tab?.sessionId) updateTab(tab.id, { view: tab.view === 'changes' ? undefined : 'changes' })
}

export default {
  order: 60,
  sessionViews: [
    {
      id: 'changes',
      title: t('Changes'),
      icon: FileDiff,
      Badge: Count,
      Component: lazy(() => import('./changes-view.tsx')),
    },
  ],
  turnFooter: [TurnChanges],
  eventViews: [{ 'review/committed': Committed }],
  commands: [
    {
      title: t('Show or hide changes'),
      menu: 'view',
      keys: ['Mod+Shift+G'],
      when: hasFocusedSession,
      run: toggleChanges,
    },
  ],
} satisfies Feature
