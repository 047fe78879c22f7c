import fs from 'node:fs/promises'
import path from 'node:path'
import { spillFolder, tempFolder } from '#native-sandbox/default-policy'

const KEEP_MS = 14 * 24 * 3600 * 1000

/** Removes the temp folders and spilled output of sessions that have long been quiet. What fails waits for next time. */
export async function sweepOldFolders(bridleHome: string, liveSessions: string[]): Promise<void> {
  const inUse = liveSessions.flatMap((id) => [tempFolder(bridleHome, id), spillFolder(bridleHome, id)])
  for (const parent of ['tmp', 'spill'].map((name) => path.join(bridleHome, name))) {
    for (const name of await fs.readdir(parent).catch(() => [])) {
      const folder = path.join(parent, name)
      const entry = await fs.lstat(folder).catch(() => undefined)
      if (entry && !inUse.includes(folder) && entry.mtimeMs < Date.now() - KEEP_MS)
        await fs.rm(folder, { recursive: true }).catch(() => {})
    }
  }
}
