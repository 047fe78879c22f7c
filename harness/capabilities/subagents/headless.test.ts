import { expect, onTestFinished, test } from 'vitest'
import { cast } from '#testing/cast'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv } from '#testing/scratch'
import { call, startScriptedModel, type Script } from '#testing/scripted-model'

async function bridleRun(task: string, script: Script) {
  const scratch = testScratch()
  const model = await startScriptedModel(script)
  onTestFinished(() => model.close())
  return startBridle(['run', task], scratchEnv(scratch, model.url), scratch.cwd).done
}

test('bridle run waits for a background child, and not for a schedule or a server', async () => {
  const leadIsWaiting = Promise.withResolvers<void>()
  const script = cast({
    Lead: [
      call('schedule', { prompt: 'Later', after: 60 }),
      call('bash', { command: 'sleep 600', background: true }),
      call('subagent', { prompt: 'Child', background: true }),
      () => (leadIsWaiting.resolve(), { text: 'Waiting' }),
      ({ raw }) => ({ text: raw.includes('Forty-two') ? 'It is 42' : 'Nothing came' }),
    ],
    Child: [{ ...call('todo', { items: [] }), hold: leadIsWaiting.promise }, { text: 'Forty-two' }],
  })
  expect(await bridleRun('Lead', script)).toEqual({ code: 0, stdout: 'It is 42\n', stderr: '' })
})

test.each([
  ['complete', { code: 0, stderr: '' }],
  ['block', { code: 1, stderr: expect.stringContaining('The goal was not met. Because.') }],
])('bridle run follows a goal until the model says "%s"', async (action, expected) => {
  const script = [{ text: 'Round one' }, call('goal', { action, text: 'Because.' }), { text: 'Round two' }]
  expect(await bridleRun('/goal Ship it', script)).toEqual({ stdout: 'Round two\n', ...expected })
})
