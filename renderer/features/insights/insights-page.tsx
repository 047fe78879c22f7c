import { Folder, Lightbulb, RefreshCw, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Insights } from '#api/learn'
import { useQuery } from '../../app/queries.ts'
import { currentFolder, useProjects } from '../../app/state/projects.ts'
import { t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/menu.tsx'
import { AcceptedCard, DismissedRow, ProposalCard, type Place } from './cards.tsx'
import { ProjectCharts } from './charts.tsx'
import './insights.css'

function Findings({ insights, place }: { insights: Insights; place: Place }): ReactNode {
  const { sessions, proposals, accepted, dismissed, problems, charts } = insights
  if (sessions + accepted.length + problems.length === 0) {
    return (
      <EmptyState icon={Lightbulb} title={t('No sessions to learn from yet')}>
        {t('Once agents have worked in this project, what they repeat and what they cost shows here.')}
      </EmptyState>
    )
  }
  return (
    <>
      {problems.map((problem) => (
        <Callout key={problem} icon={TriangleAlert} tone="warn" title={t('A learned file has no effect')}>
          {problem}
        </Callout>
      ))}
      <ProjectCharts charts={charts} />
      <section className="stack" aria-label={t('Proposals')}>
        <h3>{t('Proposals')}</h3>
        {proposals.length === 0 && (
          <p className="faint">{t('Nothing to propose. A pattern shows here once three sessions have it.')}</p>
        )}
        {proposals.map((item) => (
          <ProposalCard key={item.id} item={item} place={place} />
        ))}
      </section>
      {accepted.length > 0 && (
        <section className="stack" aria-label={t('Accepted')}>
          <h3>{t('Accepted')}</h3>
          {accepted.map((item) => (
            <AcceptedCard key={item.id} item={item} place={place} />
          ))}
        </section>
      )}
      {dismissed.length > 0 && (
        <details>
          <summary className="faint">{t('{count} dismissed', { count: dismissed.length })}</summary>
          {dismissed.map((item) => (
            <DismissedRow key={item.id} item={item} place={place} />
          ))}
        </details>
      )}
    </>
  )
}

export default function InsightsPage(): ReactNode {
  const projects = useProjects((state) => state.projects)
  const [chosen, choose] = useState(currentFolder)
  const project = (projects.find(({ path }) => path === chosen) ?? projects[0])?.path
  const { data, error, reload } = useQuery('learn.insights', project ? { project } : undefined)
  if (!project) {
    return (
      <EmptyState icon={Lightbulb} title={t('No project yet')}>
        {t('Add a project, and Bridle will learn from its sessions.')}
      </EmptyState>
    )
  }
  const options = projects.map(({ path, name }) => ({ value: path, label: name }))
  return (
    <div className="scrolls grow">
      <div className="stack insights">
        <header className="row">
          <Select
            label={t('Project')}
            icon={Folder}
            variant="secondary"
            value={project}
            options={options}
            onChange={choose}
          />
          <span className="grow faint">{data && t('{sessions session|sessions}', { sessions: data.sessions })}</span>
          <IconButton icon={RefreshCw} label={t('Refresh')} onClick={reload} />
        </header>
        {error ? (
          <ErrorState error={error} retry={reload} />
        ) : data ? (
          <Findings insights={data} place={{ project, reload }} />
        ) : (
          <Loading />
        )}
      </div>
    </div>
  )
}
