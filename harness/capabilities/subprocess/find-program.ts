import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Environment } from './subprocess.ts'

/** `argv` as it can be spawned, if its program is installed. A relative folder on PATH is not searched. */
export function findProgram(env: Environment, [name = '', ...args]: readonly string[]): string[] | undefined {
  const endings = process.platform === 'win32' && !/\.(exe|cmd|bat)$/i.test(name) ? ['.exe', '.cmd', '.bat'] : ['']
  const folders = path.isAbsolute(name)
    ? ['']
    : (env.PATH ?? '').split(path.delimiter).filter((each) => path.isAbsolute(each))
  const file = folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))).find(existsSync)
  if (!file) return undefined
  // npm installs programs on Windows as batch files, which only cmd.exe runs. `call` keeps it from stripping quotes.
  return /\.(cmd|bat)$/i.test(file) ? ['cmd.exe', '/d', '/c', 'call', file, ...args] : [file, ...args]
}
