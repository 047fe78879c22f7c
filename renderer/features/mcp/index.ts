import { Cable } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { openSettings } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'

export default {
  settingsPages: [
    { id: 'mcp', title: t('MCP servers'), icon: Cable, Component: lazy(() => import('./servers-page.tsx')) },
  ],
  commands: [{ title: t('MCP servers'), run: () => openSettings('mcp') }],
} satisfies Feature
