import { Puzzle } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { followPlugins } from './state.ts'

export default {
  order: 70,
  start: [followPlugins],
  settingsPages: [
    { id: 'plugins', title: t('Plugins'), icon: Puzzle, Component: lazy(() => import('./plugins-page.tsx')) },
  ],
  requestViews: [{ code: lazy(() => import('./code-request.tsx')) }],
} satisfies Feature
