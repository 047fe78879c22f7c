import path from 'node:path'
import { findProgram } from '#native-sandbox/programs'
import type { Environment } from './subprocess.ts'

/** `argv` as it can be spawned, if its program is on PATH or is named by an absolute path. */
export function findCommand(env: Environment, [name = '', ...args]: readonly string[]): string[] | undefined {
  const endings = process.platform === 'win32' && !/\.(exe|cmd|bat)$/i.test(name) ? ['.exe', '.cmd', '.bat'] : ['']
  const [base, folders] = path.isAbsolute(name) ? [path.basename(name), path.dirname(name)] : [name, env.PATH]
  const file = endings.map((ending) => findProgram(base + ending, folders)).find(Boolean)
  if (!file) return undefined
  // npm installs programs on Windows as batch files, which only cmd.exe runs. `call` keeps it from stripping quotes.
  return /\.(cmd|bat)$/i.test(file) ? ['cmd.exe', '/d', '/c', 'call', file, ...args] : [file, ...args]
}
