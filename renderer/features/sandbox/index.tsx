import { Shield } from 'lucide-react'
import { lazy } from 'react'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { ModePicker } from './mode-picker.tsx'

export default {
  order: 30,
  composerControls: [ModePicker],
  prepareSession: [(id, { options }) => options.sandbox && call('sandbox.setMode', { id, mode: options.sandbox })],
  settingsPages: [{ id: 'sandbox', title: 'Sandbox', icon: Shield, Component: lazy(() => import('./settings.tsx')) }],
} satisfies Feature
