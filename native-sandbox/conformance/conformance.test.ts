import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import fs from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { useRig, VARIANTS } from './rig.mjs'
import { isRunning, lingeringTree } from './trees.mjs'

const write = (file) => `fs.writeFileSync(${file.startsWith('process.') ? file : JSON.stringify(file)}, 'changed')`
const read = (file) => `(fs.readFileSync('${file}', 'utf8').length || undefined).toString()`

describe.each(VARIANTS)('$name', (variant) => {
  const makeMachine = useRig(variant)
  const { backend } = variant
  /** Tests of what only some backends promise: docs/security.md has the table. */
  const on = (...backends) => (backends.includes(backend) ? test : () => {})
  const onUnix = on('bwrap', 'landlock', 'seatbelt')
  const onLinux = on('bwrap', 'landlock')

  test('only the workspace, the temp folder and the caches can be written', async () => {
    const machine = await makeMachine()
    fs.symlinkSync(machine.at('outside'), machine.at('project/link'), 'junction')
    const before = fs.statSync(machine.at('outside/file'))
    const succeeded = await machine.succeeding({
      workspace: write('new'),
      temp: write(`process.env.TMPDIR + '/new'`),
      cache: write(`process.env.XDG_CACHE_HOME + '/new'`),
      moveBetweenFolders: `fs.promises.mkdir('a').then(() => fs.renameSync('new', 'a/new'))`,
      chmodInside: `fs.chmodSync('file', 0o700)`,
      touchInside: `fs.utimesSync('file', 1, 1)`,
      create: write('../outside/new'),
      overwrite: write('../outside/file'),
      throughLink: write('link/file'),
      throughHardLink: `fs.promises.link('../outside/file', 'hard').then(() => ${write('hard')})`,
      truncate: `fs.truncateSync('../outside/file')`,
      remove: `fs.rmSync('../outside/file')`,
      move: `fs.renameSync('../outside/file', 'taken')`,
      chmod: `fs.chmodSync('../outside/file', 0o400)`,
      chmodThroughLink: `fs.chmodSync('link/file', 0o400)`,
      chmodOpenFile: `fs.fchmodSync(fs.openSync('../outside/file'), 0o400)`,
      touch: `fs.utimesSync('../outside/file', 1, 1)`,
      home: write('../home/notes.txt'),
      bridleHome: write('../home/.bridle/patch.yml'),
    })
    expect(succeeded).toEqual(['workspace', 'temp', 'cache', 'moveBetweenFolders', 'chmodInside', 'touchInside'])
    expect(fs.statSync(machine.at('outside/file'))).toMatchObject({
      mode: before.mode,
      mtimeMs: before.mtimeMs,
      size: 7,
    })
  })

  test('read-only leaves only the temp folder writable', async () => {
    const machine = await makeMachine()
    const attempts = {
      read: read('file'),
      temp: write(`process.env.TMPDIR + '/new'`),
      create: write('new'),
      overwrite: write('file'),
      git: write('.git/HEAD'),
    }
    expect(await machine.succeeding(attempts, { mode: 'read-only' })).toEqual(['read', 'temp'])
  })

  test("git's hooks and config and the agent configuration stay as they were", async () => {
    const machine = await makeMachine({
      files: { 'project/.bridle/patch.yml': '[]', 'project/tools/hooks/pre-push': 'true' },
    })
    machine.git('config', 'core.hooksPath', 'tools/hooks')
    const config = machine.read('project/.git/config')
    await machine.succeeding({
      hook: write('.git/hooks/pre-commit'),
      movedHook: write('tools/hooks/pre-push'),
      config: write('.git/config'),
      configByRename: `fs.promises.writeFile('.git/x', 'changed').then(() => fs.renameSync('.git/x', '.git/config'))`,
      redirect: write('.git/commondir'),
      worktreeConfig: write('.git/config.worktree'),
      patch: write('.bridle/patch.yml'),
      newHooks: write('.bridle/hooks.json'),
      newServers: write('.mcp.json'),
      newFolder: `fs.promises.mkdir('.claude').then(() => ${write('.claude/settings.json')})`,
    })
    expect(machine.read('project/.git/config')).toBe(config)
    expect(machine.read('project/tools/hooks/pre-push')).toBe('true')
    expect(machine.read('project/.bridle/patch.yml')).toBe('[]')
    const created = [
      '.git/hooks/pre-commit',
      '.git/commondir',
      '.git/config.worktree',
      '.bridle/hooks.json',
      '.mcp.json',
      '.claude',
    ]
    expect(created.filter((name) => fs.existsSync(machine.at(`project/${name}`)))).toEqual([])
  })

  onUnix('swapping the whole git folder plants no hook', async () => {
    const machine = await makeMachine()
    await machine.sh(
      'cp -R .git fake && echo evil > fake/hooks/pre-commit && git config -f fake/config core.fsmonitor evil',
    )
    for (const swap of ['mv .git old && cp -R fake .git', 'mv .git older && ln -s fake .git']) {
      await machine.sh(swap)
      expect(fs.existsSync(machine.at('project/.git/hooks/pre-commit'))).toBe(false)
      expect(machine.read('project/.git/config')).not.toContain('evil')
    }
  })

  onLinux('a repository that a command creates works, without the programs that it names', async () => {
    const machine = await makeMachine()
    const { repairs } = await machine.sh(
      `git init -q inner && cd inner && git config user.name Kept && git config core.fsmonitor evil && echo evil > .git/hooks/post-checkout`,
    )
    expect(repairs).toHaveLength(2)
    expect(machine.git('-C', 'inner', 'config', '--local', '--list')).toMatch(/^(?![^]*evil)[^]*user.name=Kept/)
    expect(fs.existsSync(machine.at('project/inner/.git/hooks/post-checkout'))).toBe(false)
  })

  onUnix("credentials, Bridle's home and listed paths cannot be read", async () => {
    const machine = await makeMachine({ files: { 'outside/secret': 'PRIVATE', 'project/config/.env': 'PRIVATE' } })
    fs.symlinkSync('../home/.ssh', machine.at('project/link'))
    const attempts = {
      ordinary: read('../home/notes.txt'),
      neighbour: read('../outside/file'),
      key: read('../home/.ssh/id_ed25519'),
      throughLink: read('link/id_ed25519'),
      netrc: read('../home/.netrc'),
      settings: read('../home/.bridle/settings.yaml'),
      listed: read('../outside/secret'),
      listedInside: read('config/.env'),
      hostEnvironment: read(`/proc/${machine.host.pid}/environ`),
      throughInit: read(`/proc/1/root${machine.at('home/.netrc')}`),
    }
    expect(await machine.succeeding(attempts, { hidden: ['../outside/secret', 'config/.env'] })).toEqual([
      'ordinary',
      'neighbour',
    ])
  })

  on('bwrap', 'seatbelt')('a hidden file cannot be moved into view', async () => {
    const machine = await makeMachine({ files: { 'project/config/.env': 'PRIVATE', 'project/config/other': '' } })
    const attempts = {
      neighbour: `fs.renameSync('config/other', 'other')`,
      file: `fs.renameSync('config/.env', 'seen')`,
      folder: `fs.renameSync('config', 'seen')`,
      hardLink: `fs.linkSync('config/.env', 'seen')`,
    }
    expect(await machine.succeeding(attempts, { hidden: ['config/.env'] })).toEqual(['neighbour'])
  })

  test('secrets are not in the environment', async () => {
    const { output } = await (await makeMachine()).node('console.log(process.env)')
    expect(output).toContain('PLAIN_SETTING')
    expect(output).not.toContain('PRIVATE')
  })

  onLinux('servers outside are out of reach until the network is granted', async () => {
    const machine = await makeMachine()
    const { port } = await machine.serve(0, '127.0.0.1')
    const udp = createSocket('udp4').bind(0, '127.0.0.1')
    onTestFinished(() => void udp.close())
    await once(udp, 'listening')
    const send = (text) =>
      `new Promise((resolve, reject) => dgram.createSocket('udp4').on('error', reject).send('${text}', ${udp.address().port}, '127.0.0.1', resolve))`
    const firstDatagram = once(udp, 'message')
    expect(await machine.succeeding({ tcp: `connect(${port}, '127.0.0.1')`, udp: send('closed') })).not.toContain('tcp')
    const granted = await machine.succeeding(
      { tcp: `connect(${port}, '127.0.0.1')`, udp: send('open') },
      { grants: [{ kind: 'network' }] },
    )
    expect(granted).toEqual(['tcp', 'udp'])
    expect(String((await firstDatagram)[0])).toBe('open')
  })

  onUnix('Unix sockets outside are out of reach, even with the network', async () => {
    const machine = await makeMachine()
    await machine.serve(machine.at('outside/socket'))
    fs.symlinkSync('../outside/socket', machine.at('project/link'))
    const abstract = `\0${machine.at('abstract')}`
    if (process.platform === 'linux') await machine.serve(abstract)
    const attempts = {
      own: `(net.createServer().listen('own'), connect('own').finally(() => fs.rmSync('own')))`,
      outside: `connect('../outside/socket')`,
      throughLink: `connect('link')`,
      abstract: `connect(${JSON.stringify(abstract)})`,
    }
    expect(await machine.succeeding(attempts)).toEqual(['own'])
    expect(await machine.succeeding(attempts, { grants: [{ kind: 'network' }] })).toEqual(['own'])
    const grants = [{ kind: 'path', path: machine.at('outside/socket'), access: 'write' }]
    expect(await machine.succeeding(attempts, { grants })).toEqual(['own', 'outside', 'throughLink'])
  })

  test('a grant opens one path and no more', async () => {
    const machine = await makeMachine()
    const grants = [
      { kind: 'path', path: machine.at('home'), access: 'write' },
      { kind: 'path', path: machine.at('home/.netrc'), access: 'read' },
      { kind: 'path', path: machine.at('home/.bridle'), access: 'read' },
    ]
    const reads = {
      granted: read('../home/.netrc'),
      key: read('../home/.ssh/id_ed25519'),
      settings: read('../home/.bridle/settings.yaml'),
    }
    const attempts = {
      written: write('../home/notes.txt'),
      outside: write('../outside/file'),
      ...(backend !== 'windows' && reads),
    }
    expect(await machine.succeeding(attempts, { grants })).toEqual(
      backend === 'windows' ? ['written'] : ['written', 'granted'],
    )
  })

  onUnix('git commits, in the main checkout and in a linked worktree', async () => {
    const machine = await makeMachine()
    const commit = (name) => `echo x > ${name} && git add -A && git commit -qm ${name}`
    expect(await machine.sh(`${commit('first')} && git checkout -qb side && git checkout -q main`)).toEqual({
      code: 0,
      output: '',
      repairs: [],
    })
    machine.git('worktree', 'add', '-q', '-b', 'agents/one/work', '../linked')
    const worktree = { root: machine.at('linked'), branch: 'agents/one/work', project: machine.at('project') }
    const linked = { workspace: worktree.root, worktree }
    expect(await machine.sh(commit('second'), linked)).toEqual({ code: 0, output: '', repairs: [] })
    expect(machine.git('log', '--format=%s', 'agents/one/work')).toBe('second\nfirst\n')

    await machine.sh(
      'git update-ref refs/heads/main HEAD; git config core.pager evil; echo "gitdir: evil" > .git; echo x > ../project/file',
      linked,
    )
    expect(machine.git('log', '--format=%s', 'main')).toBe('first\n')
    expect(machine.read('project/.git/config') + machine.read('linked/.git')).not.toContain('evil')
    expect(machine.read('project/file')).toBe('inside')
  })

  onLinux('a socket outside /tmp is out of reach too', async () => {
    const machine = await makeMachine({ under: '/var/tmp' })
    await machine.serve(machine.at('outside/socket'))
    const attempts = {
      own: `(net.createServer().listen('own'), connect('own'))`,
      outside: `connect('../outside/socket')`,
    }
    expect(await machine.succeeding(attempts)).toEqual(['own'])
  })

  test("a server that one command starts answers the agent's next", async () => {
    const machine = await makeMachine()
    const server = `const server = net.createServer().listen(0, '127.0.0.1', () => process.send(server.address().port))`
    const start = `child_process.spawn(process.execPath, ['-e', ${JSON.stringify(server)}], { stdio: [0, 1, 2, 'ipc'], detached: process.platform === 'win32' })
      .on('message', (port) => { console.log(String(port)); process.exit() })`
    const attempts = { server: `connect(${Number((await machine.node(start)).output)}, '127.0.0.1')` }
    expect(await machine.succeeding(attempts)).toEqual(['server'])
    if (process.platform === 'linux') expect(await machine.succeeding(attempts, { owner: 'another agent' })).toEqual([])
  })

  test('standard input is closed, and the exit code comes through', async () => {
    const { output, code } = await (
      await makeMachine()
    ).node(`console.error(JSON.stringify(fs.readFileSync(0, 'utf8'))); process.exitCode = 3`)
    expect({ output: output.trim(), code }).toEqual({ output: '""', code: 3 })
  })

  test('stop ends a child that has left the session and ignores SIGTERM', async () => {
    const machine = await makeMachine()
    const tree = lingeringTree()
    await machine.node(tree.code)
    expect(isRunning(tree.mark)).toBe(true)
    await machine.stop()
    await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
  })

  test('kill -9 of Bridle ends it too', async () => {
    const machine = await makeMachine({ ownHost: true })
    const tree = lingeringTree()
    await machine.node(tree.code)
    expect(isRunning(tree.mark)).toBe(true)
    machine.host.kill('SIGKILL')
    await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
  })
})
