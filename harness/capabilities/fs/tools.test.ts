import { readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { ask, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { WORLDS } from '#testing/worlds'

describe.each(WORLDS)('$name', ({ testHarness, isLocal }) => {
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

  async function results(files: Record<string, string | Uint8Array>, calls: [string, object][]) {
    const script = [{ calls: calls.map(([tool, args]) => ({ tool, args })) }, { text: 'Done.' }]
    const agent = await (await testHarness({ files, script })).newAgent()
    await ask(agent)
    return toolResults(agent).map(({ text }) => text)
  }

  test('read pages through a file of several chunks, and cuts long lines', async () => {
    const big = Array.from({ length: 100_000 }, (_, index) => `語語語 ${index + 1}\r\n`).join('')
    const [first, last, past, long, empty, marked] = await results(
      { big, long: `${'x'.repeat(1e6)}\nend`, empty: '', marked: '\uFEFFa' },
      [
        ['read', { path: 'big' }],
        ['read', { path: 'big', offset: 99_999 }],
        ['read', { path: 'big', offset: 100_001 }],
        ['read', { path: 'long' }],
        ['read', { path: 'empty' }],
        ['read', { path: 'marked' }],
      ],
    )
    expect(first).toMatch(/\n2000\t語語語 2000\n\[Lines 1-2000 of 100000. Go on with offset 2001.\]$/)
    expect(last).toBe('99999\t語語語 99999\n100000\t語語語 100000')
    expect(past).toContain('has 100000 lines')
    expect(long).toMatch(/^1\tx{2000}… \[cut: .*\]\n2\tend$/)
    expect([empty, marked]).toEqual(['[The file is empty.]', '1\ta'])
  })

  test('searches take their options, and say when there is more or the pattern is wrong', async () => {
    const files = {
      'a.ts': 'x\r\nFoo(\r\ny\r\n',
      'src/b.tsx': 'foo\nfoo\n',
      'src/deep/c.ts': '-v',
      '.gitignore': 'gen.ts',
      'gen.ts': 'foo',
    }
    const found = await results(files, [
      ['grep', { pattern: 'foo(', literal: true, ignore_case: true, context: 1 }],
      ['grep', { pattern: 'foo', files_only: true }],
      ['grep', { pattern: 'foo', glob: '*.ts', include_ignored: true }],
      ['grep', { pattern: 'foo', glob: 'src/**', limit: 1 }],
      ['grep', { pattern: '-v', path: 'src/deep/c.ts' }],
      ['grep', { pattern: '^y$', glob: '!*.tsx' }],
      ['grep', { pattern: 'foo(' }],
      ['glob', { pattern: 'src/*.{ts,tsx}' }],
      ['glob', { pattern: '**/deep/*' }],
      ['glob', { pattern: 'missing/*' }],
    ])
    expect(found).toEqual([
      'a.ts\n1-x\n2:Foo(\n3-y',
      'src/b.tsx',
      // Ignored files stay on this machine.
      isLocal ? 'gen.ts\n1:foo' : expect.stringContaining('No matches'),
      expect.stringMatching(/^src\/b.tsx\n1:foo\n\[There are more/),
      'src/deep/c.ts\n1:-v',
      'a.ts\n3:y',
      expect.stringContaining('unclosed group'),
      'src/b.tsx',
      'src/deep/c.ts',
      expect.stringContaining('does not exist'),
    ])
  })
})
