import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { IconButton } from '../../ui/button.tsx'
import { Loading } from '../../ui/empty-state.tsx'
import { useEntries } from '../feature.ts'
import { AsReplayed, TabContext, useIsLoaded, WatchedSession } from '../session.tsx'
import { Slot } from '../slot.tsx'
import { useIsSidePanelOpen, useLayout } from '../state/layout.ts'
import { focusedTab, useTabs } from '../state/tabs.ts'
import { Pane } from './pane.tsx'
import { Resizable } from './resizable.tsx'
import { SidebarOpener } from './tab-bar.tsx'
import { ViewSwitch } from './view-switch.tsx'

function BottomPanel(): ReactNode {
  const panels = useEntries('bottomPanels')
  const open = useLayout(({ bottomPanel }) => panels.find(({ id }) => id === bottomPanel))
  const show = (bottomPanel?: string): void => useLayout.setState({ bottomPanel })
  if (!open) return null
  return (
    <Resizable size="bottomPanelSize" edge="top" label={t('Resize the bottom panel')} className="bottom-panel">
      <div className="view-bar">
        <ViewSwitch label={t('Panels')} views={panels} current={open} onChange={show} />
        <IconButton icon={X} label={t('Hide the bottom panel')} onClick={() => show()} />
      </div>
      <section className="column" aria-label={open.title}>
        <Boundary key={open.id} loading={<Loading />}>
          <open.Component />
        </Boundary>
      </section>
    </Resizable>
  )
}

function RightPanel(): ReactNode {
  const isOpen = useIsSidePanelOpen()
  const isLoaded = useIsLoaded()
  const sessionId = useTabs((state) => focusedTab(state)?.sessionId)
  if (!isOpen || !sessionId) return null
  return (
    <Resizable size="rightPanelSize" edge="left" label={t('Resize the side panel')} className="right-panel">
      <aside className="scrolls" aria-label={t('Session details')} aria-busy={!isLoaded} key={sessionId}>
        {isLoaded && (
          <AsReplayed>
            <Slot name="rightPanel" />
          </AsReplayed>
        )}
      </aside>
    </Resizable>
  )
}

/** The tabs, on one side or two, and the panels, which follow the tab that has the focus. */
export function Workspace(): ReactNode {
  const tab = useTabs(focusedTab)
  const isSplit = useTabs(({ shown }) => shown.right !== undefined)
  if (!tab) {
    return (
      <div className="column scrolls home">
        <SidebarOpener />
        <Slot name="home" />
      </div>
    )
  }
  return (
    <TabContext value={tab}>
      <WatchedSession id={tab.sessionId}>
        <div className="column">
          <div className="columns">
            <Pane side="left" />
            {isSplit && (
              <Resizable size="splitSize" edge="left" label={t('Resize the split')} className="split">
                <Pane side="right" />
              </Resizable>
            )}
          </div>
          <BottomPanel />
        </div>
        <RightPanel />
      </WatchedSession>
    </TabContext>
  )
}
