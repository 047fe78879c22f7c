import fs from 'node:fs'
import path from 'node:path'
import { entryAt } from '../paths.ts'

/** What `git init`, `clone`, `remote add` and `config user.*` write. None of it names a program. */
const HARMLESS_LINE = new RegExp(
  String.raw`^\s*(\[(core|user|extensions|remote|branch|submodule|commit)( "[^"\\]*")?\]|` +
    '(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|worktree|' +
    'objectformat|refstorage|partialclone|name|email|gpgsign|url|fetch|tagopt|promisor|partialclonefilter|remote|merge|rebase|vscode-merge-base|active)' +
    String.raw`\s*=(?!\s*"?ext::)[^\\]*)?\s*$`,
  'i',
)

export const isGitConfig = (target: string): boolean => ['config', 'config.worktree'].includes(path.basename(target))

/** Takes hooks, and settings that can run programs, out of a git folder. The lines of `trusted` may stay. */
export function disarm(target: string, displace: (target: string) => void, trusted = ''): string[] {
  const entry = entryAt(target)

  if (!entry || !entryAt(path.join(path.dirname(target), 'HEAD'))) return []
  if (path.basename(target) !== 'hooks' && !isGitConfig(target)) return []
  if (entry.isDirectory()) {
    const hooks = fs
      .readdirSync(target)
      .filter((hook) => !hook.endsWith('.sample'))
      .map((hook) => path.join(target, hook))
    for (const hook of hooks) displace(hook)
    return hooks
  }
  const lines = entry.isFile() ? fs.readFileSync(target, 'utf8').split('\n') : undefined
  const known = new Set(trusted.split('\n'))
  const mayStay = (line: string): boolean => known.has(line) || HARMLESS_LINE.test(line)
  if (lines?.every(mayStay)) return []
  displace(target)
  if (lines) fs.writeFileSync(target, lines.filter(mayStay).join('\n'), { flag: 'wx' })
  return [target]
}
