import { Globe } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'

export default {
  order: 60,
  settingsPages: [
    { id: 'integrations', title: t('Integrations'), icon: Globe, Component: lazy(() => import('./page.tsx')) },
  ],
} satisfies Feature
