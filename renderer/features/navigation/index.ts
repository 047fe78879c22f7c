import type { Feature } from '../../app/feature.ts'
import { openPage, togglePanel } from '../../app/state/layout.ts'
import { currentFolder } from '../../app/state/projects.ts'
import { closeTabs, focusedTab, moveToOtherSide, neighbourOf, newTab, showTab, type Tab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'

const withTab = (run: (tab: Tab) => void) => (): void => {
  const tab = focusedTab()
  if (tab) run(tab)
}

/** A browser keeps the usual keys for its own tabs. */
const keysFor = (app: string, browser: string): string[] => [window.bridle ? app : browser]

function newAgent(): void {
  const folder = currentFolder()
  if (folder) newTab(folder)
}

function focusMessageBox(): void {
  openPage()
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>('.pane[data-focused=true] .composer > textarea')?.focus(),
  )
}

export default {
  order: 10,
  commands: [
    { title: t('New agent'), menu: 'file', keys: keysFor('Mod+T', 'Alt+T'), run: newAgent },
    {
      title: t('Close tab'),
      menu: 'file',
      keys: keysFor('Mod+W', 'Alt+W'),
      run: withTab((tab) => closeTabs(({ id }) => id === tab.id)),
    },
    {
      title: t('Next tab'),
      menu: 'window',
      keys: keysFor('Ctrl+Tab', 'Alt+PageDown'),
      run: withTab((tab) => showTab(neighbourOf(tab, 1).id)),
    },
    {
      title: t('Previous tab'),
      menu: 'window',
      keys: keysFor('Ctrl+Shift+Tab', 'Alt+PageUp'),
      run: withTab((tab) => showTab(neighbourOf(tab, -1).id)),
    },
    { title: t('Go to the message box'), keys: ['Mod+I'], run: focusMessageBox },
    { title: t('Move the tab to the other side'), menu: 'window', keys: ['Mod+\\'], run: withTab(moveToOtherSide) },
    { title: t('Show or hide the sidebar'), menu: 'view', keys: ['Mod+B'], run: () => togglePanel('sidebarOpen') },
    {
      title: t('Show or hide the side panel'),
      menu: 'view',
      keys: ['Mod+Shift+B'],
      run: () => togglePanel('rightPanelOpen'),
    },
  ],
} satisfies Feature
