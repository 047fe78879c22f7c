import { expect, test } from 'vitest'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'

test('runs commands', async () => {
  const cmds = [
    'echo hi; echo e >/dev/stderr; echo $0 $#; nosuch',
    'echo x > ../out',
    'mkdir .bridle; git init -q; echo x > .git/hooks/pre-commit; ls -a . /tmp; cat',
    'git config a.b c',
    'sleep 100 & echo $!',
    'ps ax; env',
  ]
  const { newAgent } = await testHarness({
    script: [...cmds.map((command) => call('bash', { command })), { text: 'ok' }],
  })
  const agent = await newAgent()
  await ask(agent)
  expect(toolResults(agent)[0].text).toMatch(/^hi\ne\n/)
})
