// Plain JavaScript, because on a fresh clone it runs on the user's own Node, which may be 20.
// Installs the dependencies, Node 24 among them, and hands over to scripts/NAME.ts.
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import ownNode from '../bin/own-node.cjs'

const root = path.dirname(path.dirname(fileURLToPath(import.meta.url)))
const changedAt = (file) => statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

const [task, ...args] = process.argv.slice(2)

// npm also prepares a checkout whenever it installs that checkout's own dependencies. Only a package needs the build.
const isOwnInstall =
  path.resolve(process.env.npm_config_local_prefix ?? '') === root &&
  !/^(pack|publish|link)$/.test(process.env.npm_command)
if (task === 'prepare' && process.env.npm_config_global && path.basename(root).startsWith('git-clone')) {
  // npm would link its temporary clone in place of the install, and then delete it.
  console.error('npm cannot install this globally from git. Run `npm pack URL`, and install the file that it makes.')
  process.exit(1)
}
if (task === 'prepare' && isOwnInstall) process.exit(0)

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies…')
  const { status } = spawnSync('npm ci --include=dev --global=false --ignore-scripts --loglevel=error', {
    cwd: root,
    shell: true,
    stdio: ['ignore', 2, 2],
  })
  if (status !== 0) process.exit(status ?? 1)
}

const node = ownNode() ?? process.execPath
process.env.PATH = [path.dirname(node), path.join(root, 'node_modules/.bin'), process.env.PATH].join(path.delimiter)
// Ctrl-C reaches the task too; wait for it to finish shutting down.
process.on('SIGINT', () => {})
const { status } = spawnSync(node, [path.join(root, `scripts/${task}.ts`), ...args], {
  cwd: root,
  stdio: 'inherit',
})
process.exit(status ?? 1)
