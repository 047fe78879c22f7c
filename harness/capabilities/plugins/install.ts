import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { spawn } from 'cross-spawn'
import { BridleError } from '#core/errors'
import type { Kernel } from '#core/kernel/boot'
import { composeTree, listNames, readPatches } from '#core/kernel/rows'
import { editPatch } from './patch-file.ts'

interface AddOptions {
  id?: string
  config?: unknown
  runScripts?: boolean
  /** Throws unless Bridle starts with the patch as it is now. */
  trial(): Promise<unknown>
}

const ID = /^\w[\w.-]*$/

const packageFolder = (home: string, id: string): string => path.join(home, 'plugins', '.packages', id)
const idFor = (name: string): string =>
  name
    .replace(/^@.*\//, '')
    .replace(/^bridle-(plugin-)?/, '')
    .replaceAll(/[^\w.-]+/g, '-')

/** Returns the package's name. Each gets a folder of its own, so that removing it needs no npm. */
async function install(spec: string, folder: string, { env }: Kernel, runScripts = false): Promise<string> {
  const manifest = path.join(folder, 'package.json')
  writeFileSync(manifest, '{ "private": true }')
  const args = [
    // Peers are left out: a plugin gets Bridle's own modules, not a package that has the same name.
    ...'install --save --legacy-peer-deps --no-audit --no-fund --loglevel=error'.split(' '),
    `--prefix=${folder}`,
    // npm builds what it takes from git by running its scripts.
    ...(runScripts
      ? ['--ignore-scripts=false', '--dangerously-allow-all-scripts']
      : ['--ignore-scripts', '--allow-git=none']),
  ]
  const [code] = await once(
    spawn('npm', [...args, '--', spec], { env, stdio: ['ignore', 'ignore', 'inherit'] }),
    'exit',
  )
  if (code !== 0) throw new BridleError('INSTALL_FAILED', `npm could not install ${spec}.`)
  return Object.keys((JSON.parse(readFileSync(manifest, 'utf8')) as { dependencies: object }).dependencies)[0]!
}

/** A file or a folder is used where it lies; anything else goes to npm. Nothing changes unless Bridle then starts. */
export async function addPlugin(kernel: Kernel, spec: string, options: AddOptions): Promise<string> {
  const { home } = kernel
  const local = existsSync(spec) ? path.resolve(spec) : undefined
  if (!local && (spec.startsWith('.') || path.isAbsolute(spec)))
    throw new BridleError('NO_FILE', `${spec} does not exist.`)
  const isPackage = !local || /\.(tgz|tar|tar\.gz)$/i.test(local)
  mkdirSync(packageFolder(home, ''), { recursive: true, mode: 0o700 })
  const staging = mkdtempSync(packageFolder(home, '.new-'))
  const [fresh, old] = [path.join(staging, 'fresh'), path.join(staging, 'old')]
  const undo: (() => void)[] = []
  const move = (from: string, to: string): void => {
    renameSync(from, to)
    undo.unshift(() => renameSync(to, from))
  }
  try {
    mkdirSync(fresh)
    const name = isPackage
      ? await install(local ?? spec, fresh, kernel, options.runScripts)
      : path.basename(local).replace(/(\.plugin)?\.m?[jt]s$/, '')
    const id = options.id ?? idFor(name)
    if (!ID.test(id))
      throw new BridleError('BAD_ID', `"${id}" cannot be an id. Give --id, in letters, digits and dashes.`)
    const plugin = isPackage ? `./plugins/.packages/${id}/node_modules/${name}` : local
    const taken = listNames(kernel, 'profile')
      .flatMap((profile) => composeTree(kernel, 'profile', profile).rows)
      .find((row) => row.id === id && row.plugin !== path.resolve(home, plugin))
    if (taken) throw new BridleError('BAD_ID', `The row "${id}" already runs ${taken.plugin}. Give another --id.`)
    if (isPackage) {
      if (existsSync(packageFolder(home, id))) move(packageFolder(home, id), old)
      move(fresh, packageFolder(home, id))
    }
    const { config } = options
    undo.unshift(editPatch(home, id, { plugin, disabled: undefined, ...(config !== undefined && { config }) }))
    await options.trial()
    return id
  } catch (error) {
    for (const step of undo) step()
    throw error
  } finally {
    rmSync(staging, { recursive: true, force: true })
  }
}

/** The rows of the home patch that name a module. It runs none of them, so it works while one is broken. */
export function listPlugins({ resources, home }: Kernel): { id: string; location: string; disabled?: boolean }[] {
  return readPatches({ resources, home }).flatMap(({ id, preset, plugin = '', disabled }) =>
    plugin.startsWith('.') || path.isAbsolute(plugin)
      ? { id: preset ? `${preset}/${id}` : id, location: path.resolve(home, plugin), disabled }
      : [],
  )
}

/** Deletes only what `addPlugin` installed, never the person's own files. */
export function removePlugin(kernel: Kernel, id: string): void {
  if (!listPlugins(kernel).some((plugin) => plugin.id === id))
    throw new BridleError('NO_PLUGIN', `There is no plugin "${id}". See \`bridle plugin list\`.`)
  editPatch(kernel.home, id, undefined)
  if (ID.test(id)) rmSync(packageFolder(kernel.home, id), { recursive: true, force: true })
}
