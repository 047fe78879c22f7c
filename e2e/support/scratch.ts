import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export interface Scratch {
  root: string
  /** For `BRIDLE_HOME`. */
  home: string
  /** For `HOME`: the developer's own skills, hooks and MCP servers must stay out of tests. */
  user: string
  /** An empty project folder. */
  cwd: string
  remove(): void
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    writeFileSync(path.join(folder, name), content)
  }
}

export function makeScratch(): Scratch {
  const root = realpathSync.native(mkdtempSync(path.join(os.tmpdir(), 'bridle-test-')))
  const [home, user, cwd] = [path.join(root, 'home'), path.join(root, 'person'), path.join(root, 'project')]
  for (const folder of [home, user, cwd]) mkdirSync(folder)
  return { root, home, user, cwd, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) }
}

/** An environment with none of the developer's keys or settings, pointed at a scripted model. */
export function scratchEnv({ home, user }: Scratch, modelUrl: string): Record<string, string | undefined> {
  const { PATH, PATHEXT, ComSpec, SystemRoot, TMPDIR, TEMP } = process.env
  const system = { PATH, PATHEXT, ComSpec, HOME: user, SystemRoot, USERPROFILE: user, TMPDIR, TEMP }
  return { ...system, BRIDLE_HOME: home, DEEPSEEK_API_KEY: 'sk-scripted-0123456789abcdef', DEEPSEEK_BASE_URL: modelUrl }
}
