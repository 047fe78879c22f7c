import { run } from './run.ts'
import { ensureSystemPackages } from './system-packages.ts'

ensureSystemPackages()
run('playwright test -c e2e/install npm.install')
