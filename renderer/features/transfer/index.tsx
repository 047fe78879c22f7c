import { FileBraces, FileText, Import } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionEvent } from '#api/log'
import { PROGRAMS, type ExportFormat } from '#api/transfer'
import type { Feature } from '../../app/feature.ts'
import { t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { attempt } from '../../ui/toast.tsx'

const LOG_ENDINGS = ['.jsonl', '.ndjson', '.zstd', '.zst', '.zip']

const save = async (id: string, format: ExportFormat): Promise<void> =>
  (await import('./move.ts')).saveExport(id, format)
const load = async (files: File[], cwd?: string): Promise<void> => (await import('./move.ts')).importFiles(files, cwd)

function pickLogs(cwd?: string): void {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    accept: LOG_ENDINGS.join(),
  })
  input.addEventListener('change', () => attempt(load([...input.files!], cwd)))
  input.click()
}

function takeDrop(files: File[]): boolean {
  const logs = files.filter(({ name }) => LOG_ENDINGS.some((ending) => name.toLowerCase().endsWith(ending)))
  if (logs.length > 0) attempt(load(logs))
  return logs.length > 0
}

function ImportButton(): ReactNode {
  return <IconButton icon={Import} label={t('Import a session…')} onClick={() => pickLogs()} />
}

function Imported({ event: { data } }: { event: SessionEvent<'session/imported'> }): ReactNode {
  return (
    <p className="row faint">
      <Import />
      <span className="grow">
        {data.folder
          ? t('Imported from {program}, where it worked in {folder}. No permissions came with it.', {
              program: PROGRAMS[data.program],
              folder: data.folder,
            })
          : t('Imported from {program}. No permissions came with it.', { program: PROGRAMS[data.program] })}
      </span>
    </p>
  )
}

export default {
  commands: [{ title: t('Import a session…'), run: () => pickLogs() }],
  sidebarBottom: [ImportButton],
  projectMenu: [({ path }) => [{ label: t('Import a session here…'), icon: Import, run: () => pickLogs(path) }]],
  sessionMenu: [
    ({ id }) => [
      { label: t('Export as a web page'), icon: FileText, run: () => save(id, 'html') },
      { label: t('Export as JSON Lines'), icon: FileBraces, run: () => save(id, 'jsonl') },
    ],
  ],
  windowDrop: [takeDrop],
  eventViews: [{ 'session/imported': Imported }],
} satisfies Feature
