import { Shield } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'

export default {
  order: 30,
  settingsPages: [{ id: 'sandbox', title: 'Sandbox', icon: Shield, Component: lazy(() => import('./settings.tsx')) }],
} satisfies Feature
