import { existsSync, realpathSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import type { SessionStore } from '#core/session/store'
import { isInside } from '#native-sandbox/paths'
import type { ImportRequest } from '../transfer.ts'

/** An agent may write in its folder, so a file can choose only a git repository, or where sessions already work. */
function projectAt(recorded: string, store: SessionStore): string | undefined {
  // On Windows, even a look at a network path signs in to its host.
  if (!path.isAbsolute(recorded) || /^[\\/]{2}/.test(recorded) || !existsSync(path.join(recorded, '.') + path.sep))
    return undefined
  const folder = realpathSync.native(recorded)
  if (store.list({ cwd: folder, limit: 1 }).length > 0) return folder
  const home = realpathSync.native(os.homedir())
  const holdsSettings =
    isInside(folder, home) || (isInside(home, folder) && path.relative(home, folder).startsWith('.'))
  return !holdsSettings && existsSync(path.join(folder, '.git')) ? folder : undefined
}

/** Where an imported session will work. */
export function chooseFolder(
  recorded: string | undefined,
  { cwd, fallback }: ImportRequest,
  store: SessionStore,
): string {
  const folder = cwd ?? projectAt(recorded ?? '', store) ?? fallback
  if (folder) return resolveFolder(folder)
  throw new BridleError(
    'NO_FOLDER',
    'The folder that this log names is not a project here. Open a project, and import it again.',
  )
}
