// What the CLI's bundle of the harness and Electron's have in common.
import { globSync, readFileSync } from 'node:fs'
import { parse } from 'yaml'

/** Each is an entry of its own, which the harness starts by its file name. */
export const workers = globSync('harness/**/*-worker.ts')

const shippedYaml = globSync('resources/{bundles,profiles,presets}/*.yml')
  .map((file) => readFileSync(file, 'utf8'))
  .map((text) => [text, JSON.stringify(parse(text))])

export const define = { 'import.meta.env.SHIPPED_YAML': JSON.stringify(shippedYaml) }
