import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'

async function minimal(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness(options)
  const agent = await harness.newAgent('minimal')
  const bash = async (command: string, request?: object) =>
    (await callTool(harness.ctx, agent, 'bash', { command, request })).text
  const editor = (input: object) => callTool(harness.ctx, agent, 'str_replace_editor', input)
  return { ...harness, agent, bash, editor }
}

describe.skipIf(process.platform === 'win32')('the lasting shell', () => {
  test('keeps its folder, variables and functions, for its own agent alone', async () => {
    const { bash, ctx, newAgent, cwd } = await minimal({ files: { 'src/a': '' } })
    await bash(`cd src; name="it's é"; greet() { echo "hi $name"; }`)
    expect(await bash('greet; pwd')).toBe(`hi it's é\n${cwd}/src`)
    expect((await callTool(ctx, await newAgent('minimal'), 'bash', { command: 'echo "[$name]"' })).text).toBe('[]')
  })

  test('survives a syntax error, a read of its input, NULs, tracing, redirection and much output', async () => {
    const { bash } = await minimal()
    await bash('kept=yes')
    expect(await bash('echo "open')).toMatch(/\[exit code 2\]$/)
    expect(await bash('cat; printf "a\\0b" >&2; false')).toBe('ab\n[exit code 1]')
    expect(await bash('seq 200000')).toMatch(/^1\n[^]*left out[^]*\n200000$/)
    expect(await bash('set -x; :')).not.toMatch(/printf|[\da-f]{8}-/)
    await bash('set +x; exec 8>&1 >/dev/null')
    expect(await bash('echo $kept >&8')).toBe('yes')
  })

  test('an exit or a timeout ends the shell, and the next command is told', async () => {
    const { bash } = await minimal({ patch: [{ id: 'minimal/bash', config: { seconds: 2 } }] })
    expect(await bash('kept=yes; echo bye; exit 3')).toBe('bye\n[exit code 3]')
    expect(await bash('echo "[$kept]"; sleep 600')).toMatch(/^\[\]\n[^]*This is a new shell.*\n\[Timed out after 2 s/)
    expect(await bash('echo again')).toMatch(/^again\n\[This is a new shell/)
  })

  test('follows the sandbox: a narrower mode takes a new shell, and a grant lasts for one command', async () => {
    const { bash, ctx, agent, cwd, scratch } = await minimal()
    const outside = path.join(scratch.root, 'outside')
    await bash('kept=yes')
    ctx.on('tools/approve', async () => ({ decision: 'allow' }), { prepend: true })
    await bash(`echo one > ${outside}`, { write: outside, reason: 'Test' })
    expect(await bash(`echo $kept; echo two > ${outside}`)).toMatch(/^yes\n/)
    expect(readFileSync(outside, 'utf8')).toBe('one\n')
    ctx.sandbox.setMode(agent, 'read-only')
    expect(await bash('touch made')).toContain('This is a new shell')
    expect(existsSync(path.join(cwd, 'made'))).toBe(false)
  })
})

describe('str_replace_editor', () => {
  test('views, creates, replaces and inserts, for a model that has only its own prompt and two tools', async () => {
    const steps = [
      { command: 'view', path: '.' },
      { command: 'str_replace', path: 'a.txt', old_str: 'two', new_str: '2' },
      { command: 'view', path: 'a.txt', view_range: [2, 2] },
      { command: 'str_replace', path: 'a.txt', old_str: 'two', new_str: '2' },
      { command: 'create', path: 'new/b.txt', file_text: 'b\n' },
      { command: 'create', path: 'c.txt' },
      { command: 'create', path: '../outside', file_text: '' },
    ]
    const script = [...steps.map((step) => call('str_replace_editor', step)), { text: 'Done.' }]
    const { agent, model, cwd } = await minimal({ script, files: { 'a.txt': '\uFEFFone\r\ntwo\r\nthree' } })
    await ask(agent)
    expect(toolResults(agent).map(({ text, errorCode }) => errorCode ?? text)).toEqual([
      'a.txt',
      'NOT_READ',
      '2\ttwo\n[Lines 2-2 of 3. Go on with view_range [3, -1].]',
      'Edited a.txt (+1 -1 lines).',
      'Created new/b.txt (+1 -0 lines).',
      'INVALID_ARGS',
      'SANDBOX_DENIED',
    ])
    expect(readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('\uFEFFone\r\n2\r\nthree')
    expect(model.requests[0]!.tools!.map((tool) => tool.function.name)).toEqual(['bash', 'str_replace_editor'])
    expect(model.requests[0]!.messages[0]!.content).toMatch(
      /^You are a software engineer working on.*\n.*what is left\.$/,
    )
  })

  test.each([
    ['a\r\nb\r\n', 0, 'x\r\ny\r\na\r\nb\r\n'],
    ['a\nb\n', 1, 'a\nx\ny\nb\n'],
    ['a\nb\n', 2, 'a\nb\nx\ny\n'],
    ['a\r\nb', 2, 'a\r\nb\r\nx\r\ny'],
    ['', 0, 'x\ny\n'],
    ['a\n', 2, 'a\n'],
  ])('inserts in %j after line %i', async (before, line, after) => {
    const { editor, cwd } = await minimal({ files: { file: before } })
    await editor({ command: 'view', path: 'file' })
    const { errorCode } = await editor({ command: 'insert', path: 'file', insert_line: line, new_str: 'x\ny\n' })
    expect(readFileSync(path.join(cwd, 'file'), 'utf8')).toBe(after)
    expect(errorCode).toBe(before === after ? 'INVALID_ARGS' : undefined)
  })
})
