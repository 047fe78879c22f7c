import { ChartGantt, History } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { useSessionScope } from '../../app/session.tsx'
import { t } from '../../language/translate.ts'
import './past-note.css'

function PastNote(): ReactNode {
  if (!useSessionScope().readOnly) return null
  return (
    <p className="row past-note">
      <History /> {t('As it was at the playhead')}
    </p>
  )
}

export default {
  order: 10,
  sessionViews: [
    { id: 'trajectory', title: t('Trajectory'), icon: ChartGantt, Component: lazy(() => import('./trajectory.tsx')) },
  ],
  rightPanel: [PastNote],
} satisfies Feature
