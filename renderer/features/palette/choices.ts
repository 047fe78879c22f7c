import { History, MessageSquare, Monitor, Moon, Plus, Sun, type LucideIcon } from 'lucide-react'
import type { Project } from '#api/endpoints/workspace'
import { entriesOf } from '../../app/feature.ts'
import { openSettings, useLayout } from '../../app/state/layout.ts'
import { addProjects, useProjects } from '../../app/state/projects.ts'
import { useSessions } from '../../app/state/sessions.ts'
import { focusedTab, newTab, openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { baseName } from '../../ui/format.ts'

export interface Choice {
  title: string
  icon?: LucideIcon
  /** Where it belongs. It is searched too. */
  note?: string
  keys?: string[]
  run(): unknown
}

const THEMES = [
  { theme: 'system', title: t('System'), icon: Monitor },
  { theme: 'light', title: t('Light'), icon: Sun },
  { theme: 'dark', title: t('Dark'), icon: Moon },
] as const

/** All that the window's features offer just now. */
export function allChoices(recent: Project[]): Choice[] {
  const { byId } = useSessions.getState()
  const session = byId[focusedTab()?.sessionId ?? '']
  const sessions = Object.values(byId).filter(
    (each) => each.title && !each.parentId && !each.archived && each !== session,
  )
  return [
    ...entriesOf('commands').filter((command) => command.when?.() ?? true),
    ...(session ? entriesOf('sessionViews') : []).map(({ id, title, icon }) => ({
      title,
      icon,
      note: t('View'),
      run: () => openSession(session!, { view: id }),
    })),
    ...sessions
      .sort((a, b) => b.updatedAt - a.updatedAt)
      .map((each) => ({
        title: each.title,
        icon: MessageSquare,
        note: baseName(each.cwd),
        run: () => openSession(each),
      })),
    ...useProjects.getState().projects.flatMap((project) => [
      { title: t('New agent'), icon: Plus, note: project.name, run: () => newTab(project.path) },
      ...entriesOf('projectMenu')
        .flatMap((items) => items(project))
        .filter(({ disabled }) => !disabled)
        .map((item) => ({ ...item, title: item.label, note: project.name })),
    ]),
    ...recent.map(({ path, name }) => ({
      title: name,
      icon: History,
      note: t('Recent project'),
      run: () => addProjects([path]),
    })),
    ...entriesOf('settingsPages').map(({ id, title, icon }) => ({
      title,
      icon,
      note: t('Settings'),
      run: () => openSettings(id),
    })),
    ...THEMES.map(({ theme, ...look }) => ({ ...look, note: t('Theme'), run: () => useLayout.setState({ theme }) })),
  ]
}

/** Those that have every word typed. One whose title starts with the text comes first. */
export function matching(choices: Choice[], typed: string): Choice[] {
  const text = typed.trim().toLowerCase()
  const rank = ({ title }: Choice): number => Number(title.toLowerCase().startsWith(text))
  return choices
    .filter(({ title, note = '' }) =>
      text.split(/\s+/).every((word) => `${title} ${note}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => rank(b) - rank(a))
}
