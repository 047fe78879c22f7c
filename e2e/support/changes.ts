import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import type { ScriptedReply } from './scripted-model.ts'

export const bash = (command: string, more = {}): ScriptedReply => ({
  calls: [{ tool: 'bash', args: { command, ...more } }],
})
export const write = (path: string, content: string): ScriptedReply => ({
  calls: [{ tool: 'write', args: { path, content } }],
})
export const done: ScriptedReply = { text: 'Done.' }

export const numbered = (count: number) => Array.from({ length: count }, (_, line) => `line ${line + 1}\n`).join('')

/** Every file and link outside `.git`, with its mode and exact bytes. */
export function contentsOf(folder: string, prefix = ''): Record<string, string> {
  const entries = fs.readdirSync(folder).flatMap((name) => {
    const file = path.join(folder, name)
    const stats = fs.lstatSync(file)
    if (stats.isDirectory()) return name === '.git' ? [] : Object.entries(contentsOf(file, `${prefix}${name}/`))
    const link = stats.isSymbolicLink() && `-> ${fs.readlinkSync(file)}`
    return [[prefix + name, link || `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(file, 'latin1')}`]]
  })
  return Object.fromEntries(entries) as Record<string, string>
}

export const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trimEnd()

/** Makes a repository of what is in the folder. */
export function initRepository(cwd: string) {
  git(cwd, 'init', '-q', '-b', 'main')
  git(cwd, 'config', 'user.name', 'Test')
  git(cwd, 'config', 'user.email', 'test@example.com')
  git(cwd, 'config', 'gc.auto', '0')
  git(cwd, 'add', '-A')
  git(cwd, 'commit', '-qm', 'Start', '--allow-empty')
}
