import { Settings, SlidersHorizontal } from 'lucide-react'
import type { Feature } from '../../app/feature.ts'
import { PageLink } from '../../app/page-link.tsx'
import { openSettings } from '../../app/state/layout.ts'
import { General } from './general.tsx'
import { SettingsPage } from './settings-page.tsx'

export default {
  order: 90,
  sidebarBottom: [() => <PageLink page="settings" icon={Settings} title="Settings" />],
  pages: [{ id: 'settings', title: 'Settings', icon: Settings, Component: SettingsPage }],
  settingsPages: [{ id: 'general', title: 'Window', icon: SlidersHorizontal, Component: General }],
  commands: [{ title: 'Settings', menu: 'app', keys: ['Mod+,'], run: () => openSettings() }],
} satisfies Feature
