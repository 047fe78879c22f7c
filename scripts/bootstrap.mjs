// Plain JavaScript, because on a fresh clone it runs on the user's own Node, which may be 20.
// Installs the dependencies, Node 24 among them, and hands over to scripts/NAME.ts.
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const root = path.dirname(path.dirname(fileURLToPath(import.meta.url)))
const changedAt = (file) => statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies…')
  const { status } = spawnSync('npm ci --include=dev --loglevel=error', {
    cwd: root,
    shell: true,
    stdio: ['ignore', 2, 2],
  })
  if (status !== 0) process.exit(status ?? 1)
}

const [task, ...args] = process.argv.slice(2)
const nodeFolder = path.join(root, 'node_modules/node/bin')
process.env.PATH = [nodeFolder, path.join(root, 'node_modules/.bin'), process.env.PATH].join(path.delimiter)
// Ctrl-C reaches the task too; wait for it to finish shutting down.
process.on('SIGINT', () => {})
const { status } = spawnSync(path.join(nodeFolder, 'node'), [path.join(root, `scripts/${task}.ts`), ...args], {
  cwd: root,
  stdio: 'inherit',
})
process.exit(status ?? 1)
