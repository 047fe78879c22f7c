import { lazy } from 'react'
import type { Project } from '#api/endpoints/workspace'
import { localFiles, remoteHost } from '../../app/channel.ts'
import { addProjects, relocateProject } from '../../app/state/projects.ts'
import { showDialog } from '../../ui/dialog.tsx'
import type { FolderQuestion } from './folder-picker.tsx'

const FolderPicker = lazy(() => import('./folder-picker.tsx'))

const quoted = (names: string[]): string => new Intl.ListFormat('en').format(names.map((name) => `“${name}”`))

async function ask(question: FolderQuestion): Promise<void> {
  if (localFiles) await question.take(await localFiles.pickFolders())
  else showDialog((close) => <FolderPicker {...question} onClose={close} />)
}

/** `dropped` names folders that were dropped on a browser, which gives no paths. */
export function pickFolders(dropped: string[] = []): Promise<void> {
  const description = remoteHost
    ? `Choose the folder on ${remoteHost} that agents will work in.`
    : dropped.length > 0
      ? `A browser does not tell a page where a dropped folder is. Find ${quoted(dropped)} here.`
      : 'Choose the folder that agents will work in.'
  return ask({ title: 'Add a project', description, action: 'Add project', take: addProjects })
}

export function locateProject({ path, name }: Project): Promise<void> {
  return ask({
    title: `Locate ${name}`,
    description: `It was at ${path}. Choose where it is now, or a new copy of it.`,
    action: 'Use this folder',
    take: async ([to]) => (to ? relocateProject(path, to) : undefined),
  })
}
