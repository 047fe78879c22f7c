import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { guideFiles, toolPlugin } from '#testing/plugins'
import { ROOT } from '#testing/programs'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { call, startScriptedModel, type Script } from '#testing/scripted-model'

async function setUp(script: Script = []) {
  const scratch = testScratch()
  const model = await startScriptedModel(script)
  onTestFinished(() => model.close())
  const npm = { npm_config_offline: 'true', npm_config_cache: path.join(scratch.root, 'cache') }
  const env = { ...scratchEnv(scratch, model.url), ...npm }
  return { ...scratch, model, env, bridle: (...args: string[]) => startBridle(args, env, scratch.root).done }
}

test('the guide’s example has sound types, and all of its parts work', async () => {
  const script = [call('note', { text: 'one' }), call('read', { path: 'absent' }), { text: 'Done.' }]
  const { root, cwd, bridle, model } = await setUp(script)
  writeFiles(root, guideFiles())
  expect((await bridle('plugin', 'add', './notes', '--config', 'prefix: NB')).stdout).toBe('Added notes.\n')

  const notesOf = async (task: string) =>
    (await bridle('run', task, '--cwd', cwd, '--json')).stdout.match(/(?<="notes\/added".*"text":")[^"]+/g)
  expect(await notesOf('Go.')).toEqual(['NB one', 'NB read failed'])
  expect(model.requests[0]!.messages[0]!.content).toContain('Keep a note of each decision.')
  expect(await notesOf('/note two')).toEqual(['NB two'])
  expect(await bridle('run', 'Hello', '--cwd', cwd, '--model', 'echo/echo')).toMatchObject({
    stdout: 'Hello\n',
    stderr: '',
  })

  mkdirSync(path.join(root, 'notes/node_modules'))
  symlinkSync(ROOT, path.join(root, 'notes/node_modules/bridle'), 'junction')
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc')
  expect(spawnSync(process.execPath, [tsc, '-p', path.join(root, 'notes')], { encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  })
})

test('a package is installed without its scripts, upgraded whole or not at all, and removed', async () => {
  const { root, home, cwd, env, bridle, model } = await setUp([call('mine', {}), { text: 'Done.' }])
  const mark = path.join(root, 'ran')
  function pack(code: string) {
    const manifest = {
      name: '@some/bridle-plugin-mine',
      version: '1.0.0',
      main: 'src/main.ts',
      peerDependencies: { bridle: '*' },
    }
    writeFiles(root, {
      'package/package.json': JSON.stringify({ ...manifest, scripts: { postinstall: 'node mark.cjs' } }),
      'package/mark.cjs': `require('fs').writeFileSync(${JSON.stringify(mark)}, '')`,
      'package/src/main.ts': code,
    })
    execFileSync('tar', ['czf', 'mine.tgz', 'package'], { cwd: root, env })
    return './mine.tgz'
  }
  writeFiles(home, { 'patch.yml': '# Keep me.\n' })
  expect(await bridle('plugin', 'add', pack(toolPlugin('mine', '"first"')))).toMatchObject({ code: 0, stderr: '' })
  expect(existsSync(mark)).toBe(false)
  const broken = await bridle('plugin', 'add', pack('throw new Error("broken")'), '--run-scripts')
  expect([broken.code, broken.stderr, existsSync(mark)]).toEqual([1, expect.stringContaining('broken'), true])
  await bridle('run', 'Go.', '--cwd', cwd)
  expect(model.requests.at(-1)!.messages.at(-1)!.content).toBe('first')

  expect((await bridle('plugin', 'add', './package', '--id', 'loop')).stderr).toMatch(/"loop" already runs/)
  expect((await bridle('plugin', 'list')).stdout).toMatch(/^mine\ton\t.*bridle-plugin-mine\n$/)
  await bridle('plugin', 'remove', 'mine')
  expect(readdirSync(path.join(home, 'plugins/.packages'))).toEqual([])
  expect(readFileSync(path.join(home, 'patch.yml'), 'utf8')).toMatch(/^# Keep me\.\s*(\[\])?\s*$/)
  expect(await bridle('plugin', 'remove', 'mine')).toMatchObject({ code: 1 })
})
