/** Who may import whom, as docs/architecture.md has it. Paths are relative to the root, with forward slashes. */

const ALLOWED: Record<string, RegExp> = {
  'harness/core/': /^harness\/core\//,
  'harness/capabilities/': /^((harness\/(core|capabilities)|native-sandbox)\/|package\.json$)/,
  'harness/api/': /^(harness\/(core|capabilities|api)|native-sandbox)\//,
  'harness/hosts/': /^(harness\/|native-sandbox\/|package\.json$)/,
  'harness/sdk/': /^harness\/(sdk\/|api\/(?!server\/)|core\/errors)/,
  'native-sandbox/': /^native-sandbox\//,
  'main/': /^(main|harness)\//,
  'preload/': /^(preload\/|harness\/api\/(?!server\/))/,
  'renderer/': /^(renderer\/|harness\/api\/(?!server\/))/,
}

const capabilityOf = (file: string): string | undefined => /^harness\/capabilities\/([^/]+)\//.exec(file)?.[1]

/** Why `from` may not import `target`, which is a file of ours or, with `npm:` before it, a package. */
export function importProblem(from: string, target: string): string | undefined {
  if (target === 'npm:electron')
    return /^(main|preload)\//.test(from) ? undefined : 'only main and preload import Electron'
  if (target.startsWith('npm:')) return undefined
  const [layer, allowed] = Object.entries(ALLOWED).find(([folder]) => from.startsWith(folder)) ?? []
  if (allowed && !allowed.test(target)) return `${layer} may not import this`
  if (/^renderer\/(app|ui)\//.test(from) && target.startsWith('renderer/features/'))
    return 'the frame imports no feature'
  const isForeign =
    layer && layer !== 'harness/hosts/' && capabilityOf(target) && capabilityOf(target) !== capabilityOf(from)
  return isForeign && /\.plugin(\.ts)?$|\/providers\//.test(target) ? 'import the interface, not a provider' : undefined
}
