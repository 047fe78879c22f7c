import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export interface Scratch {
  root: string
  /** For `BRIDLE_HOME`. */
  home: string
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
  const [home, cwd] = [path.join(root, 'home'), path.join(root, 'project')]
  for (const folder of [home, cwd]) mkdirSync(folder)
  return { root, home, cwd, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) }
}

/** An environment with none of the developer's keys or settings, pointed at a scripted model. */
export function scratchEnv({ home }: Scratch, modelUrl: string): Record<string, string | undefined> {
  const { PATH, HOME, SystemRoot, USERPROFILE, TMPDIR, TEMP } = process.env
  const system = { PATH, HOME, SystemRoot, USERPROFILE, TMPDIR, TEMP }
  return { ...system, BRIDLE_HOME: home, DEEPSEEK_API_KEY: 'sk-scripted-0123456789abcdef', DEEPSEEK_BASE_URL: modelUrl }
}
