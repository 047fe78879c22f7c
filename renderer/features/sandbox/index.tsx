import { Shield } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'

export default {
  order: 30,
  settingsPages: [
    { id: 'sandbox', title: t('Sandbox'), icon: Shield, Component: lazy(() => import('./settings.tsx')) },
  ],
} satisfies Feature
