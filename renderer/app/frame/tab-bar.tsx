import { Columns2, PanelLeft, PanelRight, Plus, X } from 'lucide-react'
import { useEffect, useRef, useState, type DragEvent, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { useShallow } from 'zustand/react/shallow'
import { t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { baseName } from '../../ui/format.ts'
import { ContextMenu, type MenuEntry } from '../../ui/menu.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { entriesOf, sessionMenuOf, useEntries } from '../feature.ts'
import { Slot } from '../slot.tsx'
import { togglePanel, toggleBottomPanel, useIsSidePanelOpen, useLayout } from '../state/layout.ts'
import { currentFolder } from '../state/projects.ts'
import { useSessions, useStatus, useTitle } from '../state/sessions.ts'
import {
  closeTabs,
  moveTab,
  moveToOtherSide,
  neighbourOf,
  newTab,
  shiftTab,
  showTab,
  useTabs,
  type Side,
  type Tab,
} from '../state/tabs.ts'
import './tab-bar.css'

const TAB_TYPE = 'application/x-bridle-tab'

function menuOf(tab: Tab): MenuEntry[] {
  const session = useSessions.getState().byId[tab.sessionId ?? '']
  const isAlone = useTabs.getState().tabs.length === 1
  return [
    { label: t('Move to the other side'), icon: Columns2, disabled: isAlone, run: () => moveToOtherSide(tab) },
    'separator',
    ...(session ? sessionMenuOf(session) : []),
    'separator',
    { label: t('Close tab'), icon: X, run: () => closeTabs(({ id }) => id === tab.id) },
    { label: t('Close other tabs'), icon: X, disabled: isAlone, run: () => closeTabs(({ id }) => id !== tab.id) },
  ]
}

function onTabKey(tab: Tab, { key, shiftKey }: KeyboardEvent): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key]
  if (!step && key !== 'Delete') return
  flushSync(() => {
    if (!step) closeTabs(({ id }) => id === tab.id)
    else if (shiftKey) shiftTab(tab, step)
    else showTab(neighbourOf(tab, step).id)
  })
  const { shown, focused } = useTabs.getState()
  document.getElementById(`tab-${shown[focused]}`)?.focus()
}

/** Props for an element that takes a dragged tab, and puts it in front of `beforeId`. */
function useTabDrop(side: Side, beforeId?: string): object {
  const [isOver, setOver] = useState(false)
  return {
    'data-drop': isOver || undefined,
    onDragOver(event: DragEvent) {
      if (!event.dataTransfer.types.includes(TAB_TYPE)) return
      event.preventDefault()
      setOver(true)
    },
    onDragLeave: () => setOver(false),
    onDrop(event: DragEvent) {
      setOver(false)
      moveTab(event.dataTransfer.getData(TAB_TYPE), side, beforeId)
    },
  }
}

function TabButton({ tab }: { tab: Tab }): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const isShown = useTabs(({ shown }) => shown[tab.side] === tab.id)
  const title = useTitle(tab.sessionId)
  const status = useStatus(tab.sessionId)
  const close = (): void => closeTabs(({ id }) => id === tab.id)
  useEffect(() => {
    if (!isShown) return undefined
    const observer = new ResizeObserver(() => element.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' }))
    observer.observe(element.current!.parentElement!)
    return () => observer.disconnect()
  }, [isShown])
  return (
    <ContextMenu items={() => menuOf(tab)}>
      <div
        ref={element}
        id={`tab-${tab.id}`}
        className="tab"
        role="tab"
        aria-selected={isShown}
        aria-keyshortcuts="Delete"
        tabIndex={isShown ? 0 : -1}
        title={`${title}\n${baseName(tab.cwd)}`}
        data-status={status}
        draggable
        onDragStart={(event) => event.dataTransfer.setData(TAB_TYPE, tab.id)}
        onClick={() => showTab(tab.id)}
        onAuxClick={({ button }) => button === 1 && close()}
        onKeyDown={(event) => onTabKey(tab, event)}
        {...useTabDrop(tab.side, tab.id)}
      >
        <StatusDot status={status} />
        <span className="truncate grow">{title}</span>
        {tab.sessionId && <Slot name="sessionMarks" sessionId={tab.sessionId} />}
        {tab.unread && <span className="unread" role="img" aria-label={t('Unread')} />}
        {/* A tab may hold no control of its own. The keyboard has Delete and the menu. */}
        <span
          className="tab-close"
          aria-hidden
          title={t('Close tab')}
          onClick={(event) => {
            event.stopPropagation()
            close()
          }}
        >
          <X />
        </span>
      </div>
    </ContextMenu>
  )
}

export function SidebarOpener(): ReactNode {
  const isOpen = useLayout((layout) => layout.sidebarOpen)
  return (
    !isOpen && <IconButton icon={PanelLeft} label={t('Show the sidebar')} onClick={() => togglePanel('sidebarOpen')} />
  )
}

function PanelToggles(): ReactNode {
  const { bottomPanel } = useLayout()
  const rightPanelOpen = useIsSidePanelOpen()
  return (
    <>
      {useEntries('bottomPanels').map(({ id, title, icon }) => (
        <IconButton
          key={id}
          icon={icon}
          label={title}
          aria-pressed={id === bottomPanel}
          onClick={() => toggleBottomPanel(id)}
        />
      ))}
      {entriesOf('rightPanel').length > 0 && (
        <IconButton
          icon={PanelRight}
          label={rightPanelOpen ? t('Hide the side panel') : t('Show the side panel')}
          onClick={() => togglePanel('rightPanelOpen')}
        />
      )}
    </>
  )
}

export function TabBar({ side }: { side: Side }): ReactNode {
  const tabs = useTabs(useShallow((state) => state.tabs.filter((tab) => tab.side === side)))
  const shown = useTabs((state) => state.shown)
  const current = tabs.find(({ id }) => id === shown[side])!
  return (
    <div className="bar tab-bar">
      {side === 'left' && <SidebarOpener />}
      <div
        className="tab-list"
        role="tablist"
        onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
        aria-label={side === 'left' ? t('Agents') : t('Agents on the right')}
      >
        {tabs.map((tab) => (
          <TabButton key={tab.id} tab={tab} />
        ))}
      </div>
      <IconButton icon={Plus} label={t('New agent')} onClick={() => newTab(currentFolder() ?? current.cwd, { side })} />
      <div className="tab-bar-rest" {...useTabDrop(side)} />
      {!shown.right && tabs.length > 1 && (
        <IconButton icon={Columns2} label={t('Split side by side')} onClick={() => moveToOtherSide(current)} />
      )}
      {(side === 'right' || !shown.right) && <PanelToggles />}
    </div>
  )
}
