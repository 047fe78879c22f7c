import { Globe } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'

export default {
  order: 60,
  settingsPages: [
    { id: 'integrations', title: 'Integrations', icon: Globe, Component: lazy(() => import('./page.tsx')) },
  ],
} satisfies Feature
