import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import type { OwnedProcess } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'
import { denialOf, hiddenUnder, type SandboxPolicy } from '#native-sandbox/policy'
import type { Query } from '../fs.ts'

/** Runs ripgrep where the files are. */
export type Start = (args: string[], cwd: string) => Promise<OwnedProcess>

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
  start: Start,
  policy: SandboxPolicy,
  target: string,
  isFolder: boolean,
  query: Query,
  take: (file: string, rest: string) => boolean,
): Promise<void> {
  const folder = isFolder ? target : path.dirname(target)
  const { default: picomatch } = await import('picomatch')
  const wanted = query.glob ? picomatch(query.glob, { dot: true, basename: !query.glob.includes('/') }) : () => true
  const args = [
    ...'--no-config --hidden --no-require-git --no-messages --with-filename --color=never'.split(' '),
    ...filters(policy, folder, query),
    ...(query.args ? ['--null', ...query.args] : ['--files']),
    '--',
    isFolder ? '.' : `./${path.basename(target)}`,
  ]
  const child = await start(args, folder)
  const errors = text(child.stderr).catch(() => '')
  for await (const line of createInterface({ input: child.stdout })) {
    const [name = '', rest = ''] = line.split('\0', 2)
    if (!name.startsWith('.') || !wanted(name.slice(2).replaceAll(path.sep, '/'))) continue
    const file = path.join(folder, name)
    // Where no sandbox confines reads, this is what catches a hidden path that is spelt in another case.
    if (denialOf(policy, file, 'read') || take(file, rest)) continue
    child.stdout.destroy()
    return child.kill()
  }
  const [code, problem] = await Promise.all([child.exited, errors])
  if (code === 2 && problem) throw new BridleError('BAD_PATTERN', problem.replace(/^rg: /, '').trim())
}
