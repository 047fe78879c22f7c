import { mkdir, readFile, writeFile } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { app } from 'electron'

const HEADER = '#!/usr/bin/env bash\n# Written by the Bridle app.\n'
const quote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

/** A disk image and an AppImage have no installer to do it. */
export const canInstallCommand = app.isPackaged && (process.platform === 'darwin' || Boolean(process.env.APPIMAGE))

function commandLine(image = process.env.APPIMAGE): string {
  if (!image) return `exec ${quote(path.join(process.resourcesPath, 'bin/bridle'))} "$@"`
  // The image stays mounted while that process lives. In a session of its own, Ctrl-C does not reach it.
  return `export BRIDLE_APPIMAGE=${quote(image)}
exec 3< <(exec setsid "$BRIDLE_APPIMAGE" --appimage-mount)
trap "kill $!" EXIT
read -r mounted <&3 && "$mounted/resources/bin/bridle" "$@" 3<&-`
}

export async function installCommand(): Promise<string> {
  if (process.platform === 'darwin' && !app.isInApplicationsFolder())
    throw new Error('Move Bridle to Applications first, so that the command can find it.')
  const file = path.join(os.homedir(), '.local/bin/bridle')
  const present = await readFile(file, 'utf8').catch(() => undefined)
  if (present?.startsWith(HEADER) === false) throw new Error(`${file} is another program. Remove it first.`)
  await mkdir(path.dirname(file), { recursive: true })
  await writeFile(file, `${HEADER}${commandLine()}\n`, { mode: 0o755, flag: present ? 'w' : 'wx' })
  return file
}
