import { run } from './run.ts'

for (const part of ['launcher', 'cli', 'sdk', 'web', 'app']) run(`npm run --silent build:${part}`)
