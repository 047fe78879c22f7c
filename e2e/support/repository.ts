import { execFileSync } from 'node:child_process'
import { writeFiles } from './scratch.ts'

/** Git as the person would run it. */
export const gitIn = (cwd: string, ...args: string[]): string =>
  execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' })

/** Makes `folder` a repository whose one commit holds `files`. */
export function makeRepository(folder: string, files: Record<string, string | Uint8Array>): void {
  writeFiles(folder, files)
  gitIn(folder, 'init', '-b', 'main')
  for (const [key, value] of Object.entries({
    'user.name': 'Test',
    'user.email': 'test@example.com',
    'commit.gpgsign': 'false',
  })) {
    gitIn(folder, 'config', key, value)
  }
  gitIn(folder, 'add', '-A')
  gitIn(folder, 'commit', '-qm', 'First')
}
