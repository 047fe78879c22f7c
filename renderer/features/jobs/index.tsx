import { Activity, SquareTerminal } from 'lucide-react'
import { lazy } from 'react'
import type { Feature } from '../../app/feature.ts'
import { toggleBottomPanel } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'
import { CallJobs, JobsPanel, JobsSection } from './jobs.tsx'
import { noteTerminalOpenings } from './state.ts'
import './jobs.css'

export default {
  order: 40,
  start: [noteTerminalOpenings],
  rightPanel: [JobsSection],
  toolExtras: [CallJobs],
  bottomPanels: [
    {
      id: 'terminal',
      title: t('Terminal'),
      icon: SquareTerminal,
      Component: lazy(() => import('./terminal-panel.tsx')),
    },
    { id: 'jobs', title: t('Jobs'), icon: Activity, Component: JobsPanel },
  ],
  commands: [
    { title: t('Show or hide the terminal'), menu: 'view', keys: ['Ctrl+`'], run: () => toggleBottomPanel('terminal') },
    { title: t('Show or hide the output of jobs'), menu: 'view', run: () => toggleBottomPanel('jobs') },
  ],
} satisfies Feature
