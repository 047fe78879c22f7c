import { cpSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { test } from '../support/app.ts'
import { ROOT } from '../support/programs.ts'
import { writeFiles, type Scratch } from '../support/scratch.ts'
import { fixesATest, servesTheWindow, succeed } from './main-job.ts'

// Without the checkout's folders, so that it is the machine's own Node, however old, that installs and starts Bridle.
const PATH = process.env
  .PATH!.split(path.delimiter)
  .filter((folder) => !folder.startsWith(ROOT))
  .join(path.delimiter)
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(path|npm_(?!config_(registry|cache))\w+)$/i.test(name),
)
const env = { ...Object.fromEntries(inherited), PATH }

const INSTALL = ['npm', 'install', '--prefer-offline', '--no-audit']

async function packed({ root }: Scratch): Promise<string> {
  await succeed(['npm', 'pack', '--pack-destination', root], env, ROOT)
  return path.join(
    root,
    readdirSync(root).find((name) => name.endsWith('.tgz'))!,
  )
}

/** A repository of its own, so that what is not yet committed is tested too. */
async function committed({ root }: Scratch): Promise<string> {
  const repository = path.join(root, 'repository')
  const filter = (file: string) => !/^(node_modules|dist|release|\.git)$/.test(path.relative(ROOT, file))
  cpSync(ROOT, repository, { recursive: true, filter })
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com']
  for (const args of ['init -q', 'add .', 'commit -qm Test'])
    await succeed([...git, ...args.split(' ')], env, repository)
  return `git+${pathToFileURL(repository).href}`
}

// Each installs, and gives the folder that holds the command.
const INSTALLS = {
  async 'globally from npm pack'(scratch: Scratch, prefix: string) {
    await succeed([...INSTALL, '--global', '--prefix', prefix, await packed(scratch)], env, prefix)
    return process.platform === 'win32' ? prefix : path.join(prefix, 'bin')
  },
  async 'in a project from a git URL'(scratch: Scratch, project: string) {
    await succeed([...INSTALL, await committed(scratch)], env, project)
    return path.join(project, 'node_modules/.bin')
  },
}

for (const [name, install] of Object.entries(INSTALLS)) {
  test(`installed ${name}, the CLI and the web UI do the main job`, async ({ scratch, getBrowser }) => {
    writeFiles(scratch.root, { 'installed here/package.json': '{}' })
    const folder = await install(scratch, path.join(scratch.root, 'installed here'))
    const bridle = [path.join(folder, process.platform === 'win32' ? 'bridle.cmd' : 'bridle')]
    await fixesATest(bridle, scratch, { PATH })
    await servesTheWindow(bridle, scratch, { PATH }, await getBrowser())
  })
}
