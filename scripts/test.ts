import { run } from './run.ts'
import { ensureSystemPackages, installLine } from './system-packages.ts'

const missing = ensureSystemPackages()

function reportMissing(): void {
  for (const { name, neededFor } of missing) console.error(`Skipped ${neededFor}: ${name} is not installed.`)
  console.error(`On Debian or Ubuntu: sudo ${installLine(missing)}`)
}

if (missing.length > 0) process.on('exit', reportMissing)
if (missing.length > 0 && process.env.CI) process.exit(1)

await import('./build.ts')
run('vitest run')
if (!missing.some(({ name }) => name === 'chromium')) run('playwright test')
