import { mkdir, readFile, writeFile } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { app } from 'electron'

const HEADER = '#!/bin/sh\n# Written by the Bridle app.\n'
const quote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

/** A disk image and an AppImage have no installer to do it. */
export const canInstallCommand = app.isPackaged && (process.platform === 'darwin' || Boolean(process.env.APPIMAGE))

function commandLine(image = process.env.APPIMAGE): string {
  if (!image) return `exec ${quote(path.join(process.resourcesPath, 'bin/bridle'))} "$@"`
  // An AppImage is mounted somewhere new each time. Its start script may put --no-sandbox first, where Node would
  // refuse it, unless it finds that among the arguments; the script's path then takes its place.
  const start = 'require(process.argv[1] = process.env.APPDIR + "/resources/app.asar.unpacked/bin/bridle.cjs")'
  return `ELECTRON_RUN_AS_NODE=1 exec ${quote(image)} -e ${quote(start)} -- --no-sandbox "$@"`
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
