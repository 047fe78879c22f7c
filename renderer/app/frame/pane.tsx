import { Folder } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName } from '../../ui/format.ts'
import { useEntries } from '../feature.ts'
import { TabContext, useIsLoaded, useIsTail, useLogError, WatchedSession } from '../session.tsx'
import { Slot } from '../slot.tsx'
import { useSessions } from '../state/sessions.ts'
import { updateTab, useTabs, type Side, type Tab } from '../state/tabs.ts'
import { TabBar } from './tab-bar.tsx'
import { ViewSwitch } from './view-switch.tsx'

function TabBody({ tab }: { tab: Tab }): ReactNode {
  const isLoaded = useIsLoaded()
  const isTail = useIsTail()
  const logError = useLogError()
  const error = useSessions(({ errors }) => errors[tab.sessionId ?? '']) ?? logError
  const views = useEntries('sessionViews')
  const view = views.find(({ id }) => id === tab.view) ?? views[0]!
  if (!tab.sessionId) return <Slot name="newTab" />
  if (error) return <ErrorState title={t('This session could not be opened')} error={error} />
  if (!isLoaded && !isTail) return <Loading />
  return (
    <>
      <div className="view-bar">
        <ViewSwitch
          label={t('Views')}
          views={views}
          current={view}
          onChange={(id) => updateTab(tab.id, { view: id })}
        />
        <span className="row faint view-bar-folder" title={tab.cwd}>
          <Folder />
          <span className="truncate">{baseName(tab.cwd)}</span>
        </span>
        <Slot name="sessionActions" />
      </div>
      <Boundary key={view.id} loading={<Loading />}>
        {isTail && !view.showsTail ? <Loading /> : <view.Component />}
      </Boundary>
    </>
  )
}

export function Pane({ side }: { side: Side }): ReactNode {
  const tab = useTabs(({ tabs, shown }) => tabs.find(({ id }) => id === shown[side]))
  const isFocused = useTabs(({ focused }) => focused === side)
  const focus = (): void => {
    if (!isFocused) useTabs.setState({ focused: side })
  }
  if (!tab) return null
  return (
    <div className="column pane" data-focused={isFocused} onPointerDownCapture={focus} onFocusCapture={focus}>
      <TabBar side={side} />
      <div className="column" role="tabpanel" aria-labelledby={`tab-${tab.id}`} key={tab.id}>
        <TabContext value={tab}>
          <WatchedSession id={tab.sessionId}>
            <TabBody tab={tab} />
          </WatchedSession>
        </TabContext>
      </div>
    </div>
  )
}
