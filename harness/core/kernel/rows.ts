import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import { BridleError } from '../errors.ts'
import { validate } from '../validate.ts'
import { readYaml } from './yaml.ts'

export const Change = z.strictObject({
  id: z.string().check(z.minLength(1)),
  plugin: z.optional(z.string()),
  config: z.optional(z.unknown()),
  disabled: z.optional(z.boolean()),
})
const Changes = z.array(z.looseObject({ id: z.string() }))
const Manifest = z.strictObject({
  description: z.optional(z.string()),
  extends: z.optional(z.string()),
  bundles: z._default(z.array(z.string()), []),
  rows: z._default(Changes, []),
})

export type Change = z.infer<typeof Change> & { file: string }
type ManifestFile = z.infer<typeof Manifest> & { file: string }
type TreeKind = 'profile' | 'preset'

export interface Row {
  id: string
  /** A name from the catalog, or the absolute path of a module. */
  plugin: string
  config?: unknown
  disabled?: boolean
  /** The files that set this row, lowest layer first. */
  layers: string[]
}

export interface Tree {
  description?: string
  rows: Row[]
}

/** Where configuration comes from. Without `home` and `patches`, it is the shipped default. */
export interface ConfigSources {
  resources: string
  home?: string
  patches?: string[]
}

export function rowError(file: string | undefined, id: string, problem: string, cause?: unknown): BridleError {
  return new BridleError('BAD_CONFIG', `${file}: row "${id}": ${problem}`, { cause })
}

function checkChanges(file: string, changes: z.infer<typeof Changes>): Change[] {
  const seen = new Set<string>()
  return changes.map((change) => {
    if (seen.has(change.id)) throw rowError(file, change.id, 'appears twice; merge the two')
    seen.add(change.id)
    return { ...validate(Change, change, 'BAD_CONFIG', `${file}: row "${change.id}"`), file }
  })
}

const readChanges = (file: string): Change[] => checkChanges(file, readYaml(file, Changes, []))

const folders = ({ resources, home }: ConfigSources, kind: string): string[] =>
  [resources, ...(home ? [home] : [])].map((root) => path.join(root, `${kind}s`)).filter(existsSync)

export function listNames(sources: ConfigSources, kind: TreeKind | 'bundle'): string[] {
  const files = folders(sources, kind).flatMap((folder) => readdirSync(folder))
  return [...new Set(files.flatMap((file) => /^(.+)\.ya?ml$/.exec(file)?.[1] ?? []))]
}

/** The shipped file of that name, then the person's. */
function findFiles(sources: ConfigSources, kind: TreeKind | 'bundle', name: string): string[] {
  const files = folders(sources, kind)
    .flatMap((folder) => ['yml', 'yaml'].map((ending) => path.join(folder, `${path.basename(name)}.${ending}`)))
    .filter(existsSync)
  if (files.length > 0) return files
  throw new BridleError(
    'BAD_CONFIG',
    `There is no ${kind} "${name}". Choose from: ${listNames(sources, kind).join(', ')}.`,
  )
}

/** The home patch and `--patch` files. An id such as `standard/bash` addresses a row of a preset. */
export function readPatches({ home, patches = [] }: ConfigSources): (Change & { preset?: string })[] {
  const homePatches = home ? ['patch.yml', 'patch.yaml'].map((name) => path.join(home, name)).filter(existsSync) : []
  return [...homePatches, ...patches].flatMap(readChanges).map((change) => {
    const [, preset, id] = /^([^/]+)\/(.+)$/.exec(change.id) ?? []
    return id ? { ...change, id, preset } : change
  })
}

function applyChange(rows: Map<string, Row>, { file, id, plugin, ...fields }: Change): void {
  const before = rows.get(id)
  const layers = [...(before?.layers ?? []), file]
  if (plugin) {
    const located = plugin.startsWith('.') ? path.resolve(path.dirname(file), plugin) : plugin
    rows.set(id, { id, plugin: located, ...fields, layers })
  } else if (before) {
    rows.set(id, { ...before, ...fields, layers })
  } else {
    throw rowError(file, id, 'no row has this id. See `bridle --dump-config`, or name a `plugin` to insert one')
  }
}

/** The files that make up a profile or a preset: those of the one it extends, the shipped one, then the person's. */
function readManifests(sources: ConfigSources, kind: TreeKind, name: string, heirs: string[] = []): ManifestFile[] {
  return findFiles(sources, kind, name).flatMap((file) => {
    const manifest = { file, ...readYaml(file, Manifest, {}) }
    if (!manifest.extends) return manifest
    if (heirs.includes(file)) throw new BridleError('BAD_CONFIG', `${file}: \`extends\` leads back to this file.`)
    return [...readManifests(sources, kind, manifest.extends, [...heirs, file]), manifest]
  })
}

function changesOf(sources: ConfigSources, manifests: ManifestFile[]): Change[] {
  const bundles = [...new Set(manifests.flatMap((manifest) => manifest.bundles))]
  return [
    ...bundles.flatMap((bundle) => findFiles(sources, 'bundle', bundle)).flatMap(readChanges),
    ...manifests.flatMap(({ file, rows }) => checkChanges(file, rows)),
  ]
}

/** Layers a profile or a preset: its bundles, its own rows, the home patch, then each `--patch`. */
export function composeTree(sources: ConfigSources, kind: TreeKind, name: string): Tree {
  const manifests = readManifests(sources, kind, name)
  const own = changesOf(sources, manifests)
  const patches = readPatches(sources).filter(({ preset }) => preset === (kind === 'preset' ? name : undefined))
  // The home patch serves every profile, so it may change a row that only another one has.
  const isForAnother = ({ id, plugin }: Change): boolean =>
    kind === 'profile' &&
    !plugin &&
    ![...own, ...patches].some((change) => change.id === id && change.plugin) &&
    listNames(sources, kind).some((other) =>
      changesOf(sources, readManifests(sources, kind, other)).some((change) => change.id === id),
    )
  const changes = [...own, ...patches.filter((change) => !isForAnother(change))]
  const rows = new Map<string, Row>()
  for (const change of changes) applyChange(rows, change)
  return { description: manifests.findLast((manifest) => manifest.description)?.description, rows: [...rows.values()] }
}
