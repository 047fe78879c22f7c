import path from 'node:path'
import { isInside, realPath } from '#native-sandbox/paths'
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

/** An active virtualenv, or `npx`, puts a folder of the project first on PATH, and an agent can write a `git` there. */
export function withProjectsLast(env: Environment, projects: string[]): Environment {
  const isWritable = (folder: string): number =>
    Number(projects.some((project) => isInside(project, folder) || isInside(project, realPath(folder))))
  const folders = env.PATH?.split(path.delimiter).filter((folder) => path.isAbsolute(folder))
  return { ...env, PATH: folders?.sort((a, b) => isWritable(a) - isWritable(b)).join(path.delimiter) }
}
