// Builds this system's launcher into dist/launcher, unless it is newer than its sources.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

const root = path.dirname(import.meta.dirname)
const output = path.join(root, 'dist/launcher')

function sourcesIn(folder: string): string[] {
  return fs.readdirSync(path.join(root, folder)).map((name) => path.join(root, folder, name))
}

function isCurrent(built: string, sources: string[]): boolean {
  const builtAt = fs.statSync(built, { throwIfNoEntry: false })?.mtimeMs ?? 0
  return sources.every((source) => fs.statSync(source).mtimeMs < builtAt)
}

function buildForLinux(): void {
  const built = path.join(output, 'bridle-launcher')
  const sources = sourcesIn('native-sandbox/linux/launcher')
  if (isCurrent(built, sources)) return
  fs.mkdirSync(output, { recursive: true })
  const unfinished = `${built}.${process.pid}`
  const flags = [
    '-O2',
    '-Wall',
    '-Wextra',
    '-pthread',
    '-s',
    ...(process.env.LDFLAGS?.match(/\S+/g) ?? []),
    '-o',
    unfinished,
  ]
  const compiler = spawnSync(process.env.CC ?? 'cc', [...flags, ...sources.filter((file) => file.endsWith('.c'))], {
    stdio: 'inherit',
  })
  if (compiler.status === 0) fs.renameSync(unfinished, built)
  else if (!compiler.error) throw new Error('The sandbox launcher did not compile.')
  else
    console.warn(
      'No C compiler was found, so agents cannot run sandboxed commands. Install one (apt install gcc libc6-dev) and build again.',
    )
}

export async function buildForWindows(folder = output): Promise<void> {
  const file = path.join(folder, 'windows-launcher.cjs')
  if (isCurrent(file, sourcesIn('native-sandbox/windows'))) return
  const { build } = await import('rolldown')
  const input = path.join(root, 'native-sandbox/windows/launcher.ts')
  await build({ input, platform: 'node', external: ['koffi'], output: { file, format: 'cjs' } })
}

export default async function buildLauncher(): Promise<void> {
  if (process.platform === 'linux') buildForLinux()
  if (process.platform === 'win32') await buildForWindows()
}

if (import.meta.main) await buildLauncher()
