import { expect, onTestFinished, test } from 'vitest'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv } from '#testing/scratch'
import { startScriptedModel } from '#testing/scripted-model'

async function cli() {
  const scratch = testScratch()
  const asides: string[] = []
  const model = await startScriptedModel(
    () => ({ text: `修复了税率 in calculateVatRate. ${'More detail. '.repeat(500)}` }),
    ({ raw }) => (asides.push(raw), { text: 'THE SUMMARY' }),
  )
  onTestFinished(() => model.close())
  const bridle = (...args: string[]) => startBridle(args, scratchEnv(scratch, model.url), scratch.cwd).done
  return { asides, bridle, sessions: async (...args: string[]) => (await bridle('sessions', ...args)).stdout }
}

test('a session is found, renamed, forked, archived and deleted', async () => {
  const { bridle, sessions, asides } = await cli()
  await bridle('run', 'Fix it')
  expect(asides).toEqual([])
  const { id } = JSON.parse(await sessions('list', '--json'))
  expect(await sessions('search', '税率', 'vatrate')).toMatch(new RegExp(`^${id} .*Fix it\n +agent: 修复了税率`))
  await sessions('rename', 'last', 'VAT', 'work')
  const fork = (await sessions('fork', id)).trim()
  await sessions('archive', id)
  expect(await sessions('list')).toMatch(new RegExp(`^${fork} .*VAT work\n$`))
  expect(await sessions('list', '--archived')).toContain(id)
  expect(await bridle('sessions', 'delete', id, fork)).toMatchObject({ code: 2 })
  await sessions('delete', id)
  expect(JSON.parse(await sessions('search', '税率', '--json')).session.id).toBe(fork)
  expect(await bridle('sessions', 'delete', id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('NO_SESSION'),
  })
})

test('run takes a slash command', async () => {
  const { bridle } = await cli()
  await bridle('run', 'Fix it')
  await bridle('run', '--resume', 'last', 'More')
  expect(await bridle('run', '--resume', 'last', '/compact')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('went from'),
  })
  expect((await bridle('run', '--resume', 'last', '/context')).stdout).toMatch(/^Context: \d+ of [^]*THE SUMMARY/)
})
