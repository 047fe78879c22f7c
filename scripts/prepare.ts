// Builds what `npm pack` and an install from git ship: everything but the Electron shell.
import { buildForWindows } from './build-launcher.ts'
import { run } from './run.ts'

for (const part of ['launcher', 'cli', 'sdk', 'web']) run(`npm run --silent build:${part}`)
// So that a tarball made elsewhere works there too.
await buildForWindows()
