import { Keyboard, Settings, SlidersHorizontal } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { PageLink } from '../../app/page-link.tsx'
import { openSettings } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'

export default {
  order: 90,
  sidebarBottom: [() => <PageLink page="settings" icon={Settings} title={t('Settings')} />],
  pages: [
    { id: 'settings', title: t('Settings'), icon: Settings, Component: lazy(() => import('./settings-page.tsx')) },
  ],
  settingsPages: [
    { id: 'general', title: t('Window'), icon: SlidersHorizontal, Component: lazy(() => import('./general.tsx')) },
    { id: 'keys', title: t('Shortcuts'), icon: Keyboard, Component: lazy(() => import('./shortcuts.tsx')) },
  ],
  commands: [
    { title: t('Settings'), menu: 'app', keys: ['Mod+,'], run: () => openSettings() },
    { title: t('Keyboard shortcuts'), menu: 'help', keys: ['Mod+/'], run: () => openSettings('keys') },
  ],
} satisfies Feature
