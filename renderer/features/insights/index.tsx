import { Lightbulb } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { PageLink } from '../../app/page-link.tsx'
import { openPage } from '../../app/state/layout.ts'

const InsightsLink = (): ReactNode => <PageLink page="insights" icon={Lightbulb} title="Insights" />

export default {
  order: 45,
  sidebarBottom: [InsightsLink],
  pages: [{ id: 'insights', title: 'Insights', icon: Lightbulb, Component: lazy(() => import('./insights-page.tsx')) }],
  commands: [{ title: 'Insights', run: () => openPage('insights') }],
} satisfies Feature
