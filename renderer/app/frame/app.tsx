import { PanelLeft, Unplug, X } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { IconButton } from '../../ui/button.tsx'
import { ShownDialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import logo from '../../ui/logo.svg'
import { Toasts } from '../../ui/toast.tsx'
import { useConnection } from '../connection.ts'
import { useEntries, type View } from '../feature.ts'
import { Slot } from '../slot.tsx'
import { openPage, togglePanel, useLayout } from '../state/layout.ts'
import { Resizable } from './resizable.tsx'
import { SidebarOpener } from './tab-bar.tsx'
import { Workspace } from './workspace.tsx'
import './frame.css'

function Sidebar(): ReactNode {
  return (
    <nav className="sidebar-landmark" aria-label={t('Sidebar')}>
      <Resizable size="sidebarSize" edge="right" label={t('Resize the sidebar')} className="sidebar">
        <div className="sidebar-parts">
          <header className="row">
            <img src={logo} alt="" width={18} height={18} />
            <h1 className="grow">Bridle</h1>
            <IconButton icon={PanelLeft} label={t('Hide the sidebar')} onClick={() => togglePanel('sidebarOpen')} />
          </header>
          <div>
            <Slot name="sidebarTop" />
          </div>
          <div className="sidebar-main">
            <Slot name="sidebarMain" />
          </div>
          <footer>
            <Slot name="sidebarBottom" />
          </footer>
        </div>
      </Resizable>
    </nav>
  )
}

const takeFocus = (element: HTMLElement | null): void => element?.focus()

function closeOnEscape({ key, target, currentTarget, defaultPrevented }: KeyboardEvent): void {
  // React also passes on the keys of menus and dialogs, which are drawn elsewhere.
  const isOwn = currentTarget.contains(target as Node) && !(target as Element).matches('input, textarea, select')
  if (key === 'Escape' && isOwn && !defaultPrevented) openPage()
}

function Page({ page }: { page: View }): ReactNode {
  return (
    <section
      key={page.id}
      ref={takeFocus}
      className="column page"
      aria-label={page.title}
      tabIndex={-1}
      onKeyDown={closeOnEscape}
    >
      <header className="bar page-bar">
        <SidebarOpener />
        <page.icon />
        <h2 className="grow">{page.title}</h2>
        <IconButton icon={X} label={t('Close {title}', { title: page.title })} onClick={() => openPage()} />
      </header>
      <div className="column scrolls">
        <Boundary loading={<Loading />}>
          <page.Component />
        </Boundary>
      </div>
    </section>
  )
}

function Frame(): ReactNode {
  const sidebarOpen = useLayout((layout) => layout.sidebarOpen)
  const pages = useEntries('pages')
  const page = useLayout((layout) => pages.find(({ id }) => id === layout.page))
  const lost = useConnection(({ error }) => error)
  return (
    <>
      {lost && (
        <div className="row offline" role="alert">
          <Unplug /> {t('{problem} Trying again…', { problem: lost })}
        </div>
      )}
      <div className="columns">
        {sidebarOpen && <Sidebar />}
        <main className="columns">{page ? <Page page={page} /> : <Workspace />}</main>
      </div>
      <Slot name="overlays" />
    </>
  )
}

function Connecting(): ReactNode {
  const error = useConnection((connection) => connection.error)
  if (!error) return <Loading />
  return (
    <EmptyState icon={Unplug} title={t('Not connected')}>
      <span role="alert">{error}</span>
    </EmptyState>
  )
}

export function App({ started, error }: { started?: boolean; error?: unknown }): ReactNode {
  return (
    <div className="app">
      <Boundary>
        {error ? (
          <ErrorState title={t('Bridle could not start')} error={error} retry={() => location.reload()} />
        ) : started ? (
          <Frame />
        ) : (
          <Connecting />
        )}
      </Boundary>
      <ShownDialog />
      <Toasts />
    </div>
  )
}
