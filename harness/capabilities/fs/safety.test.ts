import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { testHarness, testScratch } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { Folder } from './providers/open.ts'
import { recover } from './providers/store.ts'

const onUnix = test.runIf(process.platform !== 'win32')

async function project(files: Record<string, string> = {}, env = {}) {
  const scratch = testScratch()
  const user = path.join(scratch.root, 'user')
  writeFiles(user, { '.ssh/key': 'SECRET', notes: 'plain' })
  const { ctx, cwd, newAgent } = await testHarness({ scratch, files, env: { HOME: user, USERPROFILE: user, ...env } })
  const agent = await newAgent()
  return { ctx, agent, cwd, user, scratch, run: (tool: string, input: object) => callTool(ctx, agent, tool, input) }
}

test('every file tool obeys the policy, through links too', async () => {
  const { cwd, user, scratch, run } = await project({
    '.bridle/sandbox.yml': 'hidden: ["my [keys]"]',
    'my [keys]/a': 'SECRET',
  })
  fs.symlinkSync(path.join(user, '.ssh'), path.join(cwd, 'keys'), 'junction')
  fs.symlinkSync(path.join(user, 'new'), path.join(cwd, 'dangling'))
  const refused: [string, object][] = [
    ['read', { path: 'keys/key' }],
    ['read', { path: 'my [keys]/a' }],
    ['grep', { pattern: 'S', path: 'keys' }],
    ['glob', { pattern: 'keys/*' }],
    ['write', { path: 'dangling', content: '' }],
    ['write', { path: '.git/hooks/pre-commit', content: '' }],
    ['edit', { path: '.bridle/sandbox.yml', old_string: 'my', new_string: '' }],
  ]
  if (process.platform === 'linux') refused.push(['read', { path: '/proc/self/status' }])
  for (const [tool, input] of refused) expect((await run(tool, input)).errorCode, tool).toBe('SANDBOX_DENIED')
  const everywhere = { path: scratch.root, include_ignored: true }
  expect((await run('grep', { pattern: 'SECRET|plain', ...everywhere })).text).toBe(
    `${path.join(user, 'notes')}\n1:plain`,
  )
  expect((await run('glob', { pattern: '{key,a}', ...everywhere })).text).toContain('No files')
})

onUnix('a folder swapped for a link after the check is not followed', async () => {
  const { ctx, agent, cwd, user } = await project({ 'd/notes': 'ours', 'e/notes': 'ours' })
  const swapThenWrite = (name: string) => async () => {
    fs.renameSync(path.join(cwd, name), path.join(cwd, `${name}-moved`))
    fs.symlinkSync(user, path.join(cwd, name))
    return Buffer.from('changed')
  }
  await ctx.fs.change({ agent }, 'd/notes', swapThenWrite('d')).catch(() => {})
  await expect(ctx.fs.change({ agent }, 'e/new', swapThenWrite('e'))).rejects.toThrow('during this call')
  expect(fs.readFileSync(path.join(user, 'notes'), 'utf8')).toBe('plain')
  expect(fs.existsSync(path.join(user, 'new'))).toBe(false)
  expect(() => new Folder(path.join(cwd, 'd/.ssh')).open('key', fs.constants.O_RDONLY)).toThrow(/changed|ELOOP/)
})

onUnix('a FIFO, a folder, a loop of links and a missing file get clear errors at once', async () => {
  const { cwd, run } = await project({ 'folder/a': '', binary: 'a\0b' })
  execFileSync('mkfifo', [path.join(cwd, 'fifo')])
  fs.symlinkSync('loop', path.join(cwd, 'loop'))
  for (const name of ['fifo', 'folder', 'loop']) {
    expect((await run('read', { path: name })).errorCode, name).toBe('NOT_A_FILE')
    expect((await run('write', { path: name, content: '' })).errorCode, name).toBe('NOT_A_FILE')
  }
  expect((await run('grep', { pattern: 'a', path: 'fifo' })).errorCode).toBe('NOT_A_FILE')
  expect((await run('read', { path: 'no/file' })).errorCode).toBe('NOT_FOUND')
  expect((await run('read', { path: 'binary' })).errorCode).toBe('BINARY_FILE')
})

onUnix('a search runs nothing that a project configures', async () => {
  const { cwd, run } = await project(
    { a: 'needle', '.ripgreprc': '--pre=./program', program: '#!/bin/sh\ntouch ran\n' },
    { RIPGREP_CONFIG_PATH: '.ripgreprc' },
  )
  fs.chmodSync(path.join(cwd, 'program'), 0o755)
  execFileSync('git', ['init', '-q'], { cwd })
  execFileSync('git', ['config', 'core.fsmonitor', './program'], { cwd })
  expect((await run('grep', { pattern: 'needle' })).text).toBe('a\n1:needle')
  expect(fs.existsSync(path.join(cwd, 'ran'))).toBe(false)
})

/** Stores 1 MB in a file from another process, which `setUp` and `prelude` can make fail in mid-write. */
function storeElsewhere(file: string, journal: string, { setUp = '', prelude = '' }) {
  const url = (name: string) => JSON.stringify(new URL(`providers/${name}.ts`, import.meta.url).href)
  const program = `
    import fs from 'node:fs'
    import path from 'node:path'
    ${prelude}
    const [{ Folder }, { replaceFile }] = [await import(${url('open')}), await import(${url('store')})]
    const [file, journal] = process.argv.slice(1)
    const folder = new Folder(path.dirname(file))
    const current = folder.open(path.basename(file), fs.constants.O_RDWR)
    const change = { file, folder, current, before: fs.readFileSync(file), after: Buffer.alloc(2 ** 20, 'n') }
    await replaceFile(change, journal, false).catch((error) => console.log(error.code))`
  const argv = [process.execPath, '--input-type=module', '-e', program, file, journal]
  return spawnSync('sh', ['-c', `${setUp}\nexec "$@"`, 'sh', ...argv], { encoding: 'utf8' })
}

const KILLED_IN_MID_WRITE = `fs.write = (fd, bytes, from, length, at, done) => {
  const written = fs.writeSync(fd, bytes, from, at === 0 ? length >> 1 : length, at)
  at === 0 ? process.kill(process.pid, 'SIGKILL') : done(null, { bytesWritten: written })
}`

onUnix.each([false, true])('no room, or a crash in mid-write, loses nothing (hard link: %s)', async (isLinked) => {
  const { cwd, home } = testScratch()
  const [file, journal] = [path.join(cwd, 'f'), path.join(home, 'recovery')]
  fs.writeFileSync(file, 'old content')
  if (isLinked) fs.linkSync(file, path.join(cwd, 'link'))
  expect(storeElsewhere(file, journal, { setUp: 'ulimit -f 100' }).stdout).toBe('EFBIG\n')
  expect(fs.readFileSync(file, 'utf8')).toBe('old content')
  expect(fs.readdirSync(cwd)).toHaveLength(isLinked ? 2 : 1)
  expect(storeElsewhere(file, journal, { prelude: KILLED_IN_MID_WRITE }).signal).toBe('SIGKILL')
  await recover(journal)
  expect(fs.readFileSync(file, 'utf8')).toBe('old content')
})

onUnix('recovery leaves a file that someone has changed since the crash, and keeps the old content', async () => {
  const { cwd, home } = testScratch()
  const [file, journal] = [path.join(cwd, 'f'), path.join(home, 'recovery')]
  fs.writeFileSync(file, 'old content')
  fs.linkSync(file, path.join(cwd, 'link'))
  storeElsewhere(file, journal, { prelude: KILLED_IN_MID_WRITE })
  fs.writeFileSync(file, 'mended by hand')
  await recover(journal)
  expect(fs.readFileSync(file, 'utf8')).toBe('mended by hand')
  expect(fs.readFileSync(path.join(journal, fs.readdirSync(journal)[0]!, 'before'), 'utf8')).toBe('old content')
})

onUnix('the file tools and commands agree on the temp folders', async () => {
  const { run } = await project()
  await run('write', { path: '$TMPDIR/a', content: 'scratch' })
  expect((await run('bash', { command: 'cat $TMPDIR/a' })).text).toBe('scratch')
  const { cwd: elsewhere } = testScratch()
  writeFiles(elsewhere, { b: 'needle' })
  for (const target of [elsewhere, path.join(elsewhere, 'b')]) {
    expect((await run('grep', { pattern: 'needle', path: target })).text).toContain('1:needle')
  }
})
