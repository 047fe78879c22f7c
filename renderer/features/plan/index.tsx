import { ClipboardList } from 'lucide-react'
import { useEffect, type ReactNode } from 'react'
import { planMode } from '#api/team'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalProjection, useOptionalSession, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { attempt } from '../../ui/toast.tsx'
import { PlanReview, ReviewedPlan } from './review.tsx'
import './plan.css'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    plan?: boolean
  }
}

const setPlanMode = (id: string, on: boolean): Promise<void> =>
  call('agents.send', { id, text: on ? '/plan' : '/plan off' })

function PlanToggle(): ReactNode {
  const tab = useTab()
  const on = useOptionalProjection(planMode) ?? tab.options.plan ?? false
  const session = useOptionalSession()
  const { data: commands } = useQuery('commands.list', { cwd: tab.cwd, preset: session?.preset ?? tab.options.preset })
  const lacksPlanMode = commands?.every(({ name }) => name !== 'plan')
  useEffect(() => {
    if (lacksPlanMode && tab.options.plan) setTabOptions(tab, { plan: undefined })
  }, [lacksPlanMode, tab])
  if (session?.parentId || lacksPlanMode) return null
  return (
    <Button
      variant="ghost"
      className="plan-toggle"
      icon={ClipboardList}
      aria-pressed={on}
      title={t('Change nothing until you accept a plan')}
      onClick={() => (tab.sessionId ? attempt(setPlanMode(tab.sessionId, !on)) : setTabOptions(tab, { plan: !on }))}
    >
      {t('Plan')}
    </Button>
  )
}

export default {
  order: 45,
  composerControls: [PlanToggle],
  prepareSession: [(id, { options }) => options.plan && setPlanMode(id, true)],
  requestViews: [{ plan: PlanReview }],
  eventViews: [{ 'plan/reviewed': ReviewedPlan }],
} satisfies Feature
