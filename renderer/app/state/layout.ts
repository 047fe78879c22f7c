import { useSyncExternalStore } from 'react'
import type { Editor } from '#api/desktop'
import { persisted } from './persisted.ts'

interface Layout {
  theme: 'system' | 'light' | 'dark'
  editor: Editor
  /** The id of the page that covers the tabs. */
  page?: string
  settingsPage?: string
  /** The id of the open bottom panel. */
  bottomPanel?: string
  sidebarOpen: boolean
  rightPanelOpen: boolean
  /** A narrow window needs the room more, so there the side panel has a state of its own. */
  narrowPanelOpen?: boolean
  sidebarSize: number
  rightPanelSize: number
  bottomPanelSize: number
  /** The width of the right side of a split; half until it is dragged. */
  splitSize?: number
}

export const useLayout = persisted<Layout>('layout', {
  theme: 'system',
  editor: 'vscode',
  sidebarOpen: true,
  rightPanelOpen: true,
  sidebarSize: 240,
  rightPanelSize: 280,
  bottomPanelSize: 240,
})

/** With no id, goes back to the tabs. */
export function openPage(page?: string): void {
  useLayout.setState({ page })
}

export function openSettings(settingsPage?: string): void {
  useLayout.setState({ page: 'settings', ...(settingsPage && { settingsPage }) })
}

export function toggleBottomPanel(id: string): void {
  useLayout.setState(({ bottomPanel }) => ({ bottomPanel: bottomPanel === id ? undefined : id }))
}

const NARROW = matchMedia('(width < 1100px)')
const sidePanelKey = (): 'narrowPanelOpen' | 'rightPanelOpen' => (NARROW.matches ? 'narrowPanelOpen' : 'rightPanelOpen')

function onResize(listener: () => void): () => void {
  NARROW.addEventListener('change', listener)
  return () => NARROW.removeEventListener('change', listener)
}

export function useIsSidePanelOpen(): boolean {
  const key = useSyncExternalStore(onResize, sidePanelKey)
  return useLayout((layout) => layout[key] ?? false)
}

export function togglePanel(panel: 'sidebarOpen' | 'rightPanelOpen'): void {
  const key = panel === 'rightPanelOpen' ? sidePanelKey() : panel
  useLayout.setState((layout) => ({ [key]: !layout[key] }))
}
