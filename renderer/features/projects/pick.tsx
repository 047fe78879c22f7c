import { lazy } from 'react'
import type { Project } from '#api/endpoints/workspace'
import { localFiles, remoteHost } from '../../app/channel.ts'
import { addProjects, relocateProject } from '../../app/state/projects.ts'
import { language, t } from '../../language/translate.ts'
import { showDialog } from '../../ui/dialog.tsx'
import type { FolderQuestion } from './folder-picker.tsx'

const FolderPicker = lazy(() => import('./folder-picker.tsx'))

const quoted = (names: string[]): string => new Intl.ListFormat(language).format(names.map((name) => `“${name}”`))

async function ask(question: FolderQuestion): Promise<void> {
  if (localFiles) await question.take(await localFiles.pickFolders())
  else showDialog((close) => <FolderPicker {...question} onClose={close} />)
}

/** `dropped` names folders that were dropped on a browser, which gives no paths. */
export function pickFolders(dropped: string[] = []): Promise<void> {
  const description = remoteHost
    ? t('Choose the folder on {remoteHost} that agents will work in.', { remoteHost })
    : dropped.length > 0
      ? t('A browser does not tell a page where a dropped folder is. Find {dropped} here.', {
          dropped: quoted(dropped),
        })
      : t('Choose the folder that agents will work in.')
  return ask({ title: t('Add a project'), description, action: t('Add project'), take: addProjects })
}

export function locateProject({ path, name }: Project): Promise<void> {
  return ask({
    title: t('Locate {name}', { name }),
    description: t('It was at {path}. Choose where it is now, or a new copy of it.', { path }),
    action: t('Use this folder'),
    take: async ([to]) => (to ? relocateProject(path, to) : undefined),
  })
}
