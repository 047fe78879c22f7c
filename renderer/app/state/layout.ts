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

export function togglePanel(panel: 'sidebarOpen' | 'rightPanelOpen'): void {
  useLayout.setState((layout) => ({ [panel]: !layout[panel] }))
}
