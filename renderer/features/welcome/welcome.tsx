import { FolderOpen, History, Play, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { Slot } from '../../app/slot.tsx'
import { updateDraft } from '../../app/state/drafts.ts'
import { addProjects, loadProjects, useProjects } from '../../app/state/projects.ts'
import { newTab, openSession } from '../../app/state/tabs.ts'
import { rich, t } from '../../language/translate.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import logo from '../../ui/logo.svg'
import { attempt } from '../../ui/toast.tsx'
import { pickFolders } from '../projects/pick.tsx'
import './welcome.css'

export async function openSample(): Promise<void> {
  const { session, prompt } = await call('sample.open', {})
  await loadProjects()
  updateDraft(openSession(session), { text: prompt })
}

function Recent(): ReactNode {
  const { data: recent = [] } = useQuery('projects.recent', {})
  if (recent.length === 0) return null
  return (
    <section className="welcome-card" aria-label={t('Recent projects')}>
      <h3>{t('Recent projects')}</h3>
      {recent.map(({ path, name }) => (
        <ListButton key={path} icon={History} onClick={() => attempt(addProjects([path]))}>
          <b>{name}</b>
          <span className="truncate faint">{path}</span>
        </ListButton>
      ))}
    </section>
  )
}

export function Welcome(): ReactNode {
  const projects = useProjects((state) => state.projects)
  return (
    <div className="welcome">
      <header>
        <img src={logo} alt="" width={40} height={40} />
        <h2>{projects.length > 0 ? t('Start an agent') : t('Welcome to Bridle')}</h2>
        <p>{t('Run several coding agents at once, each in a sandbox, with a log of all they do.')}</p>
      </header>
      <section className="welcome-card" aria-label={t('Model')}>
        <Slot name="firstRun" />
      </section>
      <section className="welcome-card" aria-label={t('Project')}>
        {projects.length > 0 && (
          <div className="welcome-projects">
            {projects.map(({ path, name }) => (
              <ListButton key={path} icon={Plus} title={path} onClick={() => newTab(path)}>
                <span className="truncate">{rich('Start in {name}', { name: <b>{name}</b> })}</span>
              </ListButton>
            ))}
          </div>
        )}
        <div className="row">
          <div className="grow">
            <h3>{t('Add a project')}</h3>
            <p>{t('Drop one or more folders anywhere in this window.')}</p>
          </div>
          <Button icon={FolderOpen} onClick={() => attempt(pickFolders())}>
            {t('Choose a folder')}
          </Button>
        </div>
      </section>
      <Recent key={projects.length} />
      <section className="welcome-card row" aria-label={t('Sample')}>
        <div className="grow">
          <h3>{t('No key yet?')}</h3>
          <p>{t('In the sample project a script stands in for the model, and the real tools fix a failing test.')}</p>
        </div>
        <Button icon={Play} onClick={() => attempt(openSample())}>
          {t('Try it without one')}
        </Button>
      </section>
    </div>
  )
}
