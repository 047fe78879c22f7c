import { existsSync, realpathSync, statSync } from 'node:fs'
import { registerHooks } from 'node:module'
import path from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import * as z from 'zod/mini'
import { inTime } from '#core/kernel/mount'
import type { Plugin } from '#core/kernel/plugin'
import { compile, readSource } from './compile.ts'
import * as publicModule from './public.ts'
import { stampOf } from './stamp.ts'
import { surviveUncaught } from './uncaught.ts'

/** One version of a plugin's own files. Node keeps modules by URL, so each version has URLs of its own. */
interface Load {
  stamps: Map<string, string>
  paths: Set<string>
  plugin: Promise<Plugin>
}

const MARK = 'bridle-load'
const SCHEME = 'bridle-shared:'
const SHARED: Record<string, object> = { 'bridle/plugin': publicModule, 'zod/mini': z }

const loads = new Map<string, Omit<Load, 'plugin'> & { location: string }>()
const newest = new Map<string, Load>()

const versionOf = (url = ''): string | undefined =>
  (url.includes(MARK) && new URL(url).searchParams.get(MARK)) || undefined

function sharedSource(name: string): string {
  const exported = Object.keys(SHARED[name]!).map(
    (key, at) => `const v${at} = shared["${key}"]; export { v${at} as "${key}" }`,
  )
  return [`const shared = globalThis[Symbol.for("${SCHEME}")]["${name}"]`, ...exported].join('\n')
}

function track(version: string, file: string): void {
  loads.get(version)?.stamps.set(file, stampOf(file))
  loads.get(version)?.paths.add(file)
}

surviveUncaught((stack) => loads.entries().find(([version]) => stack.includes(version))?.[1].location)
Reflect.set(globalThis, Symbol.for(SCHEME), SHARED)
registerHooks({
  resolve(specifier, context, next) {
    const version = versionOf(context.parentURL)
    if (!version) return next(specifier, context)
    if (Object.hasOwn(SHARED, specifier)) return { url: SCHEME + specifier, shortCircuit: true }
    if (!specifier.startsWith('.')) return next(specifier, context)
    // Before it is resolved, so that a file which is still missing is watched too.
    track(version, fileURLToPath(new URL(specifier, context.parentURL)))
    const found = next(specifier, context)
    return { ...found, url: `${found.url}?${MARK}=${version}` }
  },
  load(url, context, next) {
    const module = (source: string) => ({ format: 'module', source, shortCircuit: true }) as const
    if (url.startsWith(SCHEME)) return module(sharedSource(url.slice(SCHEME.length)))
    const file = versionOf(url) && fileURLToPath(url)
    // Node would refuse TypeScript under node_modules, which is where an installed plugin lies.
    return file && /\.(m?ts|tsx)$/.test(file) ? module(compile(readSource(file), file)) : next(url, context)
  },
})

function entryOf(location: string, version: string): string {
  track(version, location)
  if (!existsSync(location)) throw new Error(`${location} does not exist`)
  if (!statSync(location).isDirectory()) return location
  // Whatever else lies in the folder changes its stamp.
  loads.get(version)?.stamps.delete(location)
  const manifest = path.join(location, 'package.json')
  track(version, manifest)
  const { main, exports } = existsSync(manifest) ? (JSON.parse(readSource(manifest)) as Record<string, unknown>) : {}
  const entry = path.join(location, [main, exports].find((named) => typeof named === 'string') ?? 'index.ts')
  track(version, entry)
  if (!existsSync(entry)) throw new Error(`${entry} does not exist. Name the plugin's file as "main" in package.json`)
  return entry
}

async function evaluate(location: string, version: string): Promise<Plugin> {
  const entry = realpathSync(entryOf(location, version))
  const url = `${pathToFileURL(entry).href}?${MARK}=${version}`
  const { default: plugin } = (await inTime(import(/* @vite-ignore */ url), 'load')) as { default?: Plugin }
  if (typeof plugin !== 'object' || typeof plugin?.apply !== 'function')
    throw new Error(`${entry} does not export a plugin as default`)
  const ui = plugin.ui && path.resolve(path.dirname(entry), plugin.ui)
  if (ui) loads.get(version)?.paths.add(ui)
  return { ...plugin, ui }
}

/** Loads a plugin anew only if one of its files has changed. They are added to `paths`, even if it fails. */
export function importPlugin(location: string, paths: Set<string>): Promise<Plugin> {
  const known = newest.get(location)
  if (known?.paths === paths && known.stamps.entries().every(([file, stamp]) => stampOf(file) === stamp))
    return known.plugin
  const [version, stamps] = [crypto.randomUUID(), new Map<string, string>()]
  loads.set(version, { stamps, paths, location })
  const plugin = evaluate(location, version)
  newest.set(location, { stamps, paths, plugin })
  // What it lacked may be a package, which no stamp covers.
  plugin.catch(() => newest.delete(location))
  return plugin
}
