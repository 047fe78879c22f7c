import { Cpu } from 'lucide-react'
import { lazy } from 'react'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { BudgetButton } from './budget.tsx'
import { FailureRemedy, FirstRun, ModelSwitch, Repair, RetryNotice, SetupNotice } from './notices.tsx'
import { TabModelPicker } from './picker.tsx'
import { followSettings } from './state.ts'
import './models.css'

export default {
  order: 20,
  start: [followSettings],
  firstRun: [FirstRun],
  settingsPages: [
    { id: 'models', title: t('Models'), icon: Cpu, Component: lazy(() => import('./settings-page.tsx')) },
  ],
  composerControls: [TabModelPicker],
  composerStatus: [BudgetButton],
  aboveComposer: [SetupNotice, RetryNotice],
  failureActions: [FailureRemedy],
  eventViews: [{ 'model/selected': ModelSwitch, 'surface/replace': Repair }],
  prepareSession: [(id, { options }) => options.budget && call('budget.set', { id, limit: options.budget })],
} satisfies Feature
