import fs from 'node:fs'
import path from 'node:path'
import { entryAt } from '../paths.ts'

/** What `git init`, `clone`, `remote add` and `config user.*` write. None of it names a program. */
const HARMLESS_LINE = new RegExp(
  String.raw`^\s*(\[(core|user|extensions|remote|branch|submodule|commit)( "[^"\\]*")?\]|` +
    '(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|worktree|' +
    'objectformat|refstorage|partialclone|name|email|gpgsign|url|fetch|tagopt|promisor|partialclonefilter|remote|merge|active)' +
    String.raw`\s*=(?!\s*"?ext::)[^\\]*)?\s*$`,
  'i',
)

/** Takes the hooks, and the settings that run programs, out of a repository that a command has just made. */
export function disarm(target: string, displace: (target: string) => void): string[] {
  const entry = entryAt(target)
  const name = path.basename(target)
  if (!entry || !entryAt(path.join(path.dirname(target), 'HEAD'))) return []
  if (!['hooks', 'config', 'config.worktree'].includes(name)) return []
  if (entry.isDirectory()) {
    const hooks = fs
      .readdirSync(target)
      .filter((hook) => !hook.endsWith('.sample'))
      .map((hook) => path.join(target, hook))
    for (const hook of hooks) displace(hook)
    return hooks
  }
  const lines = entry.isFile() ? fs.readFileSync(target, 'utf8').split('\n') : undefined
  if (lines?.every((line) => HARMLESS_LINE.test(line))) return []
  displace(target)
  if (lines) fs.writeFileSync(target, lines.filter((line) => HARMLESS_LINE.test(line)).join('\n'), { flag: 'wx' })
  return [target]
}
