import { existsSync } from 'node:fs'
import path from 'node:path'

/** From `top` down to `folder`, which is inside it. */
export const descent = (top: string, folder: string): string[] =>
  folder.length > top.length ? [...descent(top, path.dirname(folder)), folder] : [top]

/** From the root of the repository, if there is one, down to `cwd`. */
export function foldersDownTo(cwd: string): string[] {
  const root = descent(path.parse(cwd).root, cwd).findLast((folder) => existsSync(path.join(folder, '.git')))
  return descent(root ?? cwd, cwd)
}
