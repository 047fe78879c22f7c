import { existsSync, readdirSync, readFileSync, mkdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cast, type Line } from '#testing/cast'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { call, startScriptedModel } from '#testing/scripted-model'

async function cli(parts: (root: string, cwd: string) => Record<string, Line[]>) {
  const scratch = testScratch()
  const { root, cwd } = scratch
  const temp = path.join(root, 'temp')
  mkdirSync(temp)
  writeFiles(cwd, { 'vat.js': 'rate = 0.19\n', '.gitignore': 'node_modules\n', 'node_modules/dep.txt': 'one\n' })
  let asides = 0
  const model = await startScriptedModel(cast(parts(root, cwd)), () => (asides++, { status: 400 }))
  onTestFinished(() => model.close())
  const env = { ...scratchEnv(scratch, model.url), TMPDIR: temp }
  const bridle = (...args: string[]) => startBridle(args, env, cwd).done
  async function replay(...args: string[]) {
    const before = model.requests.length + asides
    const done = await bridle('sessions', 'replay', ...args)
    expect(model.requests.length + asides).toBe(before)
    return done
  }
  return { root, home: scratch.home, cwd, temp, bridle, replay }
}

const bash = (command: string, more = {}) => call('bash', { command, ...more })
const DONE = { text: 'Done.' }

test(
  'a session runs again from its starting state, with no model, and the first difference is reported',
  { timeout: 120_000 },
  async () => {
    const { root, cwd, temp, bridle, replay } = await cli((_, project) => ({
      Fix: [
        call('read', { path: path.join(project, 'vat.js') }),
        call('edit', { path: path.join(project, 'vat.js'), old_string: '0.19', new_string: '0.2' }),
        bash('pwd; cat vat.js; echo ran >> runs.txt; echo took ${RANDOM}ms'),
        bash('true', { request: { network: true, reason: 'It is refused' } }),
        DONE,
      ],
      More: [call('subagent', { prompt: 'Look', name: 'Helper', model: 'deepseek/deepseek-v4-pro' }), DONE],
      Look: [bash('cat node_modules/dep.txt'), DONE],
    }))
    await bridle('run', 'Fix')
    await bridle('run', '--resume', 'last', 'More')
    const listed = (await bridle('sessions', 'list')).stdout

    expect(await replay('last')).toMatchObject({
      code: 0,
      stdout: 'No difference. Replies: 9. Results compared: 5. Calls not run: 1.\n',
    })
    writeFiles(cwd, { 'node_modules/dep.txt': 'two\n' })
    const changed = await replay('last')
    expect(changed.code).toBe(1)
    expect(changed.stdout).toMatch(
      /^First difference: step 1 of the subagent "Helper", bash cat node_modules\/dep.txt\n.*-one\n\+two/s,
    )
    expect((await replay('last', '--ignore', '^(one|two)$')).code).toBe(0)

    expect(readFileSync(path.join(cwd, 'runs.txt'), 'utf8')).toBe('ran\n')
    expect((await bridle('sessions', 'list')).stdout).toBe(listed)
    expect(readdirSync(temp).filter((name) => name.startsWith('bridle-replay'))).toEqual([])

    // As a regression test elsewhere: the exported log, and a checkout of the project as it started.
    const log = (await bridle('sessions', 'export', 'last')).stdout
    writeFiles(root, { 'log.jsonl': log, 'other/vat.js': 'rate = 0.19\n', 'other/node_modules/dep.txt': 'one\n' })
    const imported = await bridle('sessions', 'import', path.join(root, 'log.jsonl'), '--cwd', path.join(root, 'other'))
    expect((await replay(imported.stdout.trim())).stdout).toMatch(/^No difference. Replies: 9/)
  },
)

test('a file that a command silently leaves different is a difference', { timeout: 60_000 }, async () => {
  const { cwd, bridle, replay } = await cli(() => ({ Copy: [bash('cat node_modules/dep.txt > copy.txt'), DONE] }))
  await bridle('run', 'Copy')
  writeFiles(cwd, { 'node_modules/dep.txt': 'two\n' })
  expect(JSON.parse((await replay('last', '--json')).stdout).difference.where).toBe('the file copy.txt, at the end')
})

test(
  'neither a log nor the settings bring a replay more rights than the default sandbox',
  { timeout: 120_000 },
  async () => {
    const { root, cwd, bridle, replay } = await cli((outside) => ({
      Write: [bash(`echo x > ${outside}/out.txt; echo x > node_modules/dep.txt; echo wrote`), DONE],
    }))
    await bridle('run', '--sandbox', 'danger-full-access', 'Write')
    const outside = path.join(root, 'out.txt')
    expect(existsSync(outside)).toBe(true)
    const log = (await bridle('sessions', 'export', 'last')).stdout
    writeFiles(root, { 'log.jsonl': log, 'wide.yml': '- { id: sandbox, config: { mode: danger-full-access } }' })
    const recorded = JSON.parse((await bridle('sessions', 'list', '--json')).stdout).id
    const imported = (await bridle('sessions', 'import', path.join(root, 'log.jsonl'), '--cwd', cwd)).stdout.trim()
    writeFiles(root, { 'out.txt': 'untouched' })
    writeFiles(cwd, { 'node_modules/dep.txt': 'untouched' })

    for (const id of [recorded, imported]) {
      const { stdout } = await replay(id, '--json', '--patch', path.join(root, 'wide.yml'))
      expect(JSON.parse(stdout).difference.replayed).toContain('wrote')
      expect(readFileSync(outside, 'utf8')).toBe('untouched')
      expect(readFileSync(path.join(cwd, 'node_modules/dep.txt'), 'utf8')).toBe('untouched')
    }
  },
)

test('a replay starts no outside agent, and tests the plugins that it is given', { timeout: 60_000 }, async () => {
  const { root, home, bridle, replay } = await cli(() => ({
    Ask: [call('subagent', { prompt: 'Look', context: 'other' }), call('read', { path: 'vat.js' }), DONE],
  }))
  const mark = path.join(root, 'started')
  writeFiles(home, {
    'settings.yaml': JSON.stringify({ agents: { other: { enabled: true, command: ['touch', mark] } } }),
  })
  writeFiles(root, { 'less.yml': '- { id: standard/file-tools, disabled: true }' })
  await bridle('run', 'Ask', '--allow-tool', 'other')
  rmSync(mark)

  expect((await replay('last', '--allow-tool', 'other')).stdout).toContain('RECORDING_ENDED')
  expect(existsSync(mark)).toBe(false)
  const { stdout, stderr } = await replay('last', '--ignore', '^Subagent.*', '--patch', path.join(root, 'less.yml'))
  expect(stdout, stderr).toMatch(/^First difference: step 2, read/)
})

test(
  'what the project hides is hidden from a replay, in the project and in the copy',
  { timeout: 60_000 },
  async () => {
    // A path that is spelled out would be turned into the copy's.
    const { cwd, bridle, replay } = await cli(() => ({
      Peek: [bash('cat .env node_modules/../.env node_modules/../vat.js'), DONE],
    }))
    writeFiles(cwd, { '.env': 'private-value\n' })
    await bridle('run', 'Peek')
    writeFiles(cwd, { '.bridle/sandbox.yml': 'hidden: [.env]' })
    const { recorded, replayed } = JSON.parse((await replay('last', '--json')).stdout).difference
    expect(recorded).toContain('private-value\nprivate-value')
    expect(replayed).toContain('rate = 0.19')
    expect(replayed).not.toContain('private-value')
  },
)
