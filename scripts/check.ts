import { run } from './run.ts'

run('prettier --log-level warn --check .')
run('npm run --silent lint')
run('npm run --silent typecheck')
run('node scripts/check-imports.ts')
run('knip')
await import('./check-python.ts')
