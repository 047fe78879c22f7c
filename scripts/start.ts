import { spawnSync } from 'node:child_process'
import { BRIDLE_BIN } from '#testing/programs'

await import('./build.ts')
process.on('SIGINT', () => {})
const { status } = spawnSync(process.execPath, [BRIDLE_BIN, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  stdio: 'inherit',
})
process.exitCode = status ?? 1
