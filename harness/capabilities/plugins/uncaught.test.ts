import { expect, onTestFinished, test, vi } from 'vitest'
import { cliWorld } from '#testing/cli'
import { BRIDLE_BIN, ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'

const { Bridle }: typeof import('../../sdk/typescript/index.ts') = await import(`${ROOT}/dist/sdk/index.js`)

const CARELESS = `export default { apply(ctx) { ctx.on('agent/pre-step', () => {
  setTimeout(() => { throw new Error('from a timer') })
  void Promise.reject('with no stack')
}) } }`

test('what a plugin leaves uncaught is reported, and the agent goes on', async () => {
  const { env, cwd, scratch } = await cliWorld([{ text: 'Done.' }])
  writeFiles(scratch.home, { 'mine.ts': CARELESS, 'patch.yml': '- { id: mine, plugin: ./mine.ts }' })
  const bridle = new Bridle({ env, command: [process.execPath, BRIDLE_BIN] })
  onTestFinished(() => bridle.close())
  let holdups = []
  await bridle.subscribe('plugins.watch', {}, (status) => (holdups = status.holdups))
  expect(await bridle.run((await bridle.call('sessions.create', { cwd })).id, 'Go')).toBe('Done.')
  await vi.waitFor(() => expect(holdups).toHaveLength(2), 20_000)
  expect(holdups).toContainEqual({ id: 'mine', kind: 'failed', message: expect.stringContaining('from a timer') })
  expect(holdups).toContainEqual({ kind: 'failed', message: expect.stringContaining('with no stack') })
})
