import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { build } from 'vite'
import manifest from '../package.json' with { type: 'json' }
import { run } from './run.ts'

const ENTRY = 'harness/sdk/typescript/index.ts'
const OUT = 'dist/sdk'

await build({ configFile: false, logLevel: 'warn', build: { ssr: ENTRY, outDir: OUT, target: 'node22' } })

// Declarations, so that a program needs none of the compiler options of our source.
run(`tsc -p harness --noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir . --outDir ${OUT}/types`)
writeFileSync(
  `${OUT}/types/package.json`,
  JSON.stringify({ type: 'module', imports: manifest.imports }).replaceAll('*.ts', '*.js'),
)
const addsToContract = (file: string): boolean =>
  /interface (SessionEventMap|RequestMap)/.test(readFileSync(`${OUT}/${file}`, 'utf8'))
const imports = globSync('types/**/*.d.ts', { cwd: OUT })
  .filter(addsToContract)
  .map((file) => `import './${file.replaceAll('\\', '/').replace('.d.ts', '.js')}'\n`)
writeFileSync(`${OUT}/index.d.ts`, `${imports.join('')}export * from './types/${ENTRY}'\n`)

await import('./python-types.ts')
