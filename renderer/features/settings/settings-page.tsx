import type { ReactNode } from 'react'
import { useEntries } from '../../app/feature.ts'
import { openSettings, useLayout } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { ListButton } from '../../ui/button.tsx'
import { Loading } from '../../ui/empty-state.tsx'
import './settings.css'

export default function SettingsPage(): ReactNode {
  const pages = useEntries('settingsPages')
  const current = useLayout(({ settingsPage }) => pages.find(({ id }) => id === settingsPage) ?? pages[0]!)
  return (
    <div className="columns">
      <nav className="settings-nav" aria-label={t('Settings pages')}>
        {pages.map(({ id, title, icon }) => (
          <ListButton key={id} icon={icon} aria-current={id === current.id && 'page'} onClick={() => openSettings(id)}>
            {title}
          </ListButton>
        ))}
      </nav>
      <div className="column scrolls" role="group" aria-label={current.title} tabIndex={0}>
        <div className="stack settings-body">
          <h2>{current.title}</h2>
          <Boundary key={current.id} loading={<Loading />}>
            <current.Component />
          </Boundary>
        </div>
      </div>
    </div>
  )
}
