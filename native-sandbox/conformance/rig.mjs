import { execFileSync, fork } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { afterAll, beforeAll, onTestFinished } from 'vitest'

const NOBODY = { uid: 65534, gid: 65534 }
const isRoot = process.getuid?.() === 0
const project = path.resolve(import.meta.dirname, '../..')
// Not macOS's own temp folder, whose path is too long for a Unix socket.
const tempRoot = fs.realpathSync.native(process.platform === 'win32' ? os.tmpdir() : '/tmp')

const linuxVariants = ['bwrap', 'landlock'].flatMap((backend) => [
  { backend, name: `${backend} as ${isRoot ? 'root' : 'this user'}` },
  ...(isRoot ? [{ backend, name: `${backend} as an ordinary user`, user: NOBODY }] : []),
  { backend, name: `${backend} with the Landlock of Linux 6.8`, abi: 4, user: isRoot ? NOBODY : undefined },
])
const native = process.platform === 'darwin' ? 'seatbelt' : 'windows'
export const VARIANTS = process.platform === 'linux' ? linuxVariants : [{ backend: native, name: native }]

/** Another user may not be able to enter this checkout, so the host gets a copy of what it needs. */
function stage() {
  const root = fs.mkdtempSync(path.join(tempRoot, 'bridle-stage-'))
  fs.chmodSync(root, 0o755)
  for (const name of ['package.json', 'native-sandbox', 'dist/launcher']) {
    fs.cpSync(path.join(project, name), path.join(root, name), { recursive: true })
  }
  execFileSync('sh', ['-c', 'ln "$0" "$1" 2>/dev/null || cp "$0" "$1"', process.execPath, path.join(root, 'node')])
  return { root, node: path.join(root, 'node') }
}

export function useRig(variant) {
  let place, shared
  async function startHost() {
    const child = fork(path.join(place.root, 'native-sandbox/conformance/host.mjs'), [JSON.stringify(variant)], {
      execPath: place.node,
      execArgv: [],
      cwd: tempRoot,
      env: { ...process.env, NODE_OPTIONS: '', NODE_COMPILE_CACHE: undefined },
      ...variant.user,
    })
    const failure = once(child, 'exit').then(() => Promise.reject(new Error('The host has exited.')))
    await Promise.race([once(child, 'message'), failure])
    child.on('message', (answer) => child.emit(answer.id, answer))
    async function call(method, ...args) {
      const id = randomUUID()
      child.send({ id, method, args })
      const [{ value, error }] = await Promise.race([once(child, id), failure])
      if (error) throw new Error(error)
      return value
    }
    return { child, call }
  }
  beforeAll(async () => {
    place = variant.user ? stage() : { root: project, node: process.execPath }
    shared = await startHost()
  })
  afterAll(() => {
    shared?.child.kill()
    if (variant.user) fs.rmSync(place.root, { recursive: true })
  })

  /** A user's home with keys, Bridle's home, a git repository to work in, and a folder outside it. */
  return async function makeMachine({ files = {}, ownHost = false, under = tempRoot } = {}) {
    const host = ownHost ? await startHost() : shared
    const root = fs.mkdtempSync(path.join(under, 'bridle-'))
    const at = (name) => path.join(root, name)
    onTestFinished(async () => {
      if (ownHost) host.child.kill()
      else await host.call('close')
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 })
    })
    const usual = {
      'home/.ssh/id_ed25519': 'PRIVATE',
      'home/.netrc': 'PRIVATE',
      'home/.bridle/settings.yaml': 'PRIVATE',
      'home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
      'home/notes.txt': 'notes',
      'outside/file': 'outside',
      'project/file': 'inside',
    }
    for (const [name, content] of Object.entries({ ...usual, ...files })) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true })
      fs.writeFileSync(at(name), content)
    }
    const handOver = () => variant.user && execFileSync('chown', ['-R', `${NOBODY.uid}:${NOBODY.gid}`, root])
    handOver()
    const system =
      process.platform === 'win32' ? process.env : { PATH: `${path.dirname(place.node)}:/usr/bin:/bin:/usr/local/bin` }
    const env = { ...system, HOME: at('home'), SERVICE_API_KEY: 'PRIVATE', PLAIN_SETTING: 'plain' }
    const git = (...args) =>
      execFileSync('git', args, { cwd: at('project'), env, encoding: 'utf8', stdio: 'pipe', ...variant.user })
    git('init', '-q', '-b', 'main')

    const base = {
      mode: 'workspace-write',
      workspace: at('project'),
      bridleHome: at('home/.bridle'),
      userHome: at('home'),
      owner: 'agent',
    }
    const run = (argv, options) => host.call('run', { ...base, ...options }, argv, env)
    const node = (code, options) => run([place.node, '-e', code], options)
    return {
      at,
      git,
      node,
      host: host.child,
      read: (name) => fs.readFileSync(at(name), 'utf8'),
      sh: (script, options) => run(['/bin/sh', '-c', script], options),
      stop: () => host.call('stop', base),

      /** Tries each named expression in a confined Node, and returns the names of those that succeeded. */
      async succeeding(attempts, options) {
        const { output } = await node(
          `const connect = (...to) => new Promise((resolve, reject) => net.connect(...to).on('connect', resolve).on('error', reject))
          ;(async () => {
            const names = []
            ${Object.entries(attempts)
              .map(([name, code]) => `try { await ${code}; names.push(${JSON.stringify(name)}) } catch {}`)
              .join('\n')}
            console.log(JSON.stringify(names))
            process.exit()
          })()`,
          options,
        )
        return JSON.parse(output)
      },

      /** A server of the test's own, outside the sandbox, that any user may reach. */
      async serve(...address) {
        const server = net.createServer((socket) => socket.destroy()).listen(...address)
        await once(server, 'listening')
        onTestFinished(() => server.close())
        handOver()
        return server.address()
      },
    }
  }
}
