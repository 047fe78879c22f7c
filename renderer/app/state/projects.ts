import { create } from 'zustand'
import type { Project } from '#api/endpoints/workspace'
import { baseName } from '../../ui/format.ts'
import { call } from '../connection.ts'
import { focusedTab, newTab, showTab, updateTab, useTabs } from './tabs.ts'

export const useProjects = create<{ projects: Project[] }>(() => ({ projects: [] }))

export async function loadProjects(): Promise<void> {
  useProjects.setState({ projects: await call('projects.list', {}) })
}

/** Adds each folder that can be added and gives it a tab, then fails with the first error, if any. */
export async function addProjects(paths: string[]): Promise<void> {
  const results = await Promise.allSettled(paths.map((path) => call('projects.add', { path })))
  await loadProjects()
  for (const result of results) {
    if (result.status === 'rejected') continue
    const unused = useTabs.getState().tabs.find(({ cwd, sessionId }) => cwd === result.value.path && !sessionId)
    if (unused) showTab(unused.id)
    else newTab(result.value.path)
  }
  const failure = results.find((result) => result.status === 'rejected')
  if (failure) throw failure.reason
}

/** Offers to locate a folder, even one that is not on the list. */
export function noteMissing(path: string): void {
  const { projects } = useProjects.getState()
  const place = projects.findIndex((project) => project.path === path)
  const missing = { path, name: baseName(path), missing: true as const }
  useProjects.setState({ projects: place < 0 ? [...projects, missing] : projects.with(place, missing) })
}

export async function relocateProject(path: string, to: string): Promise<void> {
  const moved = await call('projects.relocate', { path, to })
  for (const tab of useTabs.getState().tabs) if (tab.cwd === path) updateTab(tab.id, { cwd: moved.path })
  await loadProjects()
}

/** The folder that a new agent starts in unless the person picks another. */
export function currentFolder(): string | undefined {
  const { projects } = useProjects.getState()
  return (projects.find(({ path }) => path === focusedTab()?.cwd) ?? projects.find(({ missing }) => !missing))?.path
}
