import { globSync, readFileSync } from 'node:fs'
import path from 'node:path/posix'
import manifest from '../package.json' with { type: 'json' }
import { importProblem } from './import-rules.ts'

function resolve(from: string, specifier: string): string {
  if (specifier.startsWith('.')) return path.join(path.dirname(from), specifier)
  const [, alias, rest = ''] = /^(#[^/]+\/)(.+)$/.exec(specifier) ?? []
  return (manifest.imports as Record<string, string>)[`${alias}*`]?.slice(2).replace('*', rest) ?? `npm:${specifier}`
}

const sources = globSync('{harness,native-sandbox,main,preload,renderer}/**/*.{ts,tsx}')
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => !/\.(test|optin)\.tsx?$/.test(file))

for (const file of sources) {
  for (const [, specifier = ''] of readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\(?\s*)'([^']+)'/g)) {
    const problem = importProblem(file, resolve(file, specifier))
    if (!problem) continue
    console.error(`${file} imports ${specifier}: ${problem}.`)
    process.exitCode = 1
  }
}
