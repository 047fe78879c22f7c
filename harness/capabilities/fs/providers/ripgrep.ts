import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { BridleError } from '#core/errors'
import { hiddenUnder, type SandboxPolicy } from '#native-sandbox/policy'
import type { Query } from '../fs.ts'

const escapeGlob = (name: string): string => name.replaceAll(path.sep, '/').replaceAll(/[\\*?[\]{}!\s]/g, '\\$&')

function filters(policy: SandboxPolicy, folder: string, { glob, includeIgnored }: Query): string[] {
  const hidden = [...hiddenUnder(policy, folder), ...(folder === '/' ? ['/proc', '/sys', '/dev'] : [])]
  return [
    ...(includeIgnored ? ['--no-ignore'] : []),
    // As a type it only narrows, whereas `--glob` would bring ignored files back. Types see no folders, though.
    ...(glob && !/[/:]|^!/.test(glob) ? ['--type-add', `wanted:${glob}`, '--type=wanted'] : []),
    '--glob=!.git',
    ...hidden.map((target) => `--glob=!/${escapeGlob(path.relative(folder, target))}`),
  ]
}

/** `--no-config` keeps out `--pre`, the one way to make ripgrep run a program. It follows no link. */
export async function ripgrep(
  policy: SandboxPolicy,
  target: string,
  query: Query,
  take: (file: string, rest: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const stats = fs.statSync(target)
  if (!stats.isDirectory() && !stats.isFile()) throw new BridleError('NOT_A_FILE', `${target} is a pipe or a device.`)
  const folder = stats.isDirectory() ? target : path.dirname(target)
  const { rgPath } = await import('@vscode/ripgrep')
  const { default: picomatch } = await import('picomatch')
  const wanted = query.glob ? picomatch(query.glob, { dot: true, basename: !query.glob.includes('/') }) : () => true
  const args = [
    ...'--no-config --hidden --no-require-git --no-messages --with-filename --color=never'.split(' '),
    ...filters(policy, folder, query),
    ...(query.args ? ['--null', ...query.args] : ['--files']),
    '--',
    stats.isDirectory() ? '.' : `./${path.basename(target)}`,
  ]
  const child = spawn(rgPath.replace(/app\.asar(?=[\\/])/, '$&.unpacked'), args, {
    cwd: folder,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const ended = Promise.all([once(child, 'close'), text(child.stderr)])
  ended.catch(() => {})
  for await (const line of createInterface({ input: child.stdout })) {
    const [name = '', rest = ''] = line.split('\0', 2)
    if (!name.startsWith('.') || !wanted(name.slice(2).replaceAll(path.sep, '/'))) continue
    if (!take(path.join(folder, name), rest)) return void child.kill()
  }
  const [[code], errors] = await ended
  if (code === 2 && errors) throw new BridleError('BAD_PATTERN', errors.replace(/^rg: /, '').trim())
}
