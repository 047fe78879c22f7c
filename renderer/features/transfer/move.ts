import { assertWithin, PROGRAMS, UPLOAD_PIECE_BYTES, type ExportFormat } from '#api/transfer'
import { localFiles } from '../../app/channel.ts'
import { call } from '../../app/connection.ts'
import { currentFolder, loadProjects } from '../../app/state/projects.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { attempt, toast } from '../../ui/toast.tsx'

/** Long enough for a person to choose where the file goes. */
const DOWNLOAD_MS = 600_000
const SLOW_MS = 400

/** Says that work is under way, unless it is over at once. */
function announced<T>(message: string, work: Promise<T>): Promise<T> {
  const timer = setTimeout(() => toast(message), SLOW_MS)
  return work.finally(() => clearTimeout(timer))
}

async function download(handle: string): Promise<Blob> {
  const pieces: Blob[] = []
  for (;;) {
    const { text, done } = await call('transfer.read', { handle })
    pieces.push(new Blob([text]))
    if (done) return new Blob(pieces, { type: 'application/octet-stream' })
  }
}

export async function saveExport(id: string, format: ExportFormat): Promise<void> {
  const { handle, fileName } = await call('transfer.export', { id, format })
  const href = URL.createObjectURL(await announced(t('Exporting…'), download(handle)))
  Object.assign(document.createElement('a'), { href, download: fileName }).click()
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS)
  toast(t('Known secrets are masked in the export. Look it over before you share it.'))
}

async function upload(file: File): Promise<string> {
  assertWithin('bytes', file.size)
  let handle = await call('transfer.upload', { base64: '' })
  for (let at = 0; at < file.size; at += UPLOAD_PIECE_BYTES) {
    const bytes = new Uint8Array(await file.slice(at, at + UPLOAD_PIECE_BYTES).arrayBuffer())
    handle = await call('transfer.upload', { handle, base64: bytes.toBase64() })
  }
  return handle
}

async function importFile(file: File, cwd?: string): Promise<void> {
  // With a path, the harness also finds the subagents' logs beside the file.
  const path = localFiles?.pathOf(file)
  const source = path ? { path } : { handle: await upload(file), name: file.name }
  const { session, program, notes } = await call('transfer.import', { source, cwd, fallback: currentFolder() })
  await loadProjects()
  openSession(session)
  toast([t('Imported from {programs}.', { programs: PROGRAMS[program] }), ...notes.slice(0, 4)].join(' '))
}

/** One at a time. A file that is refused does not stop the rest. */
export async function importFiles(files: File[], cwd?: string): Promise<void> {
  for (const file of files) {
    const work = announced(t('Importing {name}…', { name: file.name }), importFile(file, cwd))
    attempt(work)
    await Promise.allSettled([work])
  }
}
