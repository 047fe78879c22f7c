import { Lightbulb } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { PageLink } from '../../app/page-link.tsx'
import { openPage } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'

const InsightsLink = (): ReactNode => <PageLink page="insights" icon={Lightbulb} title={t('Insights')} />

export default {
  order: 45,
  sidebarBottom: [InsightsLink],
  pages: [
    { id: 'insights', title: t('Insights'), icon: Lightbulb, Component: lazy(() => import('./insights-page.tsx')) },
  ],
  commands: [{ title: t('Insights'), run: () => openPage('insights') }],
} satisfies Feature
