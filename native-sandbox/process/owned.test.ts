import { spawn } from 'node:child_process'
import os from 'node:os'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { describe, expect, test } from 'vitest'
import { isRunning, lingeringTree } from '../conformance/trees.mjs'
import { spawnGrouped } from './grouped.ts'
import { spawnUnconfined } from './unconfined.ts'

const node = (code, more) => ({ argv: [process.execPath, '-e', code], cwd: os.tmpdir(), env: process.env, ...more })
const owners = [{ start: spawnUnconfined, file: 'unconfined.ts' }]
// The owner that macOS uses needs only POSIX, so Linux tests it too.
if (process.platform === 'linux') owners.push({ start: spawnGrouped, file: 'grouped.ts' })

describe.each(owners)('$file', ({ start, file }) => {
  test('pipes input, and gives all output to a reader that comes late', async () => {
    const code = `console.error('noted'); process.stdout.write(fs.readFileSync(0)); process.exitCode = 4`
    const child = await start(node(code, { stdin: true }))
    const errors = text(child.stderr)
    child.stdin.end('x'.repeat(60_000))
    expect(await child.exited).toBe(4)
    await child.ended
    expect([(await text(child.stdout)).length, await errors]).toEqual([60_000, 'noted\n'])
  })

  test('names a program that cannot be started', async () => {
    await expect(start(node('', { argv: ['no-such-program'] }))).rejects.toMatchObject({
      code: 'SPAWN_FAILED',
      message: expect.stringContaining('no-such-program'),
    })
  })

  test('ends its output when the program exits, and its children when it is killed', async () => {
    const tree = lingeringTree()
    const child = await start(node(tree.code))
    await Promise.all([text(child.stdout), text(child.stderr), child.exited])
    expect(isRunning(tree.mark)).toBe(true)
    await child.kill()
    await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
  })

  test('ends its children when Bridle is killed', async () => {
    const tree = lingeringTree()
    const module = JSON.stringify(pathToFileURL(`${import.meta.dirname}/${file}`))
    const spec = JSON.stringify({ ...node(tree.code), env: undefined })
    const code = `import(${module}).then((m) => m.${start.name}({ ...${spec}, env: process.env })).then((child) => child.exited).then(console.log)`
    const host = spawn(process.execPath, ['-e', code], { stdio: ['ignore', 'pipe', 'inherit'] })
    await new Promise((resolve) => host.stdout.once('data', resolve))
    expect(isRunning(tree.mark)).toBe(true)
    host.kill('SIGKILL')
    await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
  })
})
