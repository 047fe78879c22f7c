import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'

test('a model finds, reads, edits and writes files', async () => {
  const { newAgent, cwd } = await testHarness({
    files: { 'src/a.ts': 'one\ntwo\n', '.gitignore': 'out\n', 'out/b.ts': 'two\n' },
    script: [
      call('glob', { pattern: '*.ts' }),
      call('glob', { pattern: 'src/*.ts' }),
      call('grep', { pattern: 'tw.' }),
      call('read', { path: 'src/a.ts' }),
      call('edit', { path: 'src/a.ts', old_string: 'two', new_string: 'three' }),
      call('write', { path: 'new/b.txt', content: 'é\n' }),
      { text: 'Done.' },
    ],
  })
  const agent = await newAgent()
  await ask(agent)
  expect(toolResults(agent).map(({ text }) => text)).toEqual([
    'src/a.ts',
    'src/a.ts',
    'src/a.ts\n2:two',
    '1\tone\n2\ttwo',
    'Edited src/a.ts (+1 -1 lines).',
    'Created new/b.txt (+1 -0 lines).',
  ])
  expect(readFileSync(path.join(cwd, 'src/a.ts'), 'utf8')).toBe('one\nthree\n')
  expect(readFileSync(path.join(cwd, 'new/b.txt'), 'utf8')).toBe('é\n')
})
