import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testHarness, toolResults } from '#testing/harness'
import { toolPlugin } from '#testing/plugins'
import { call } from '#testing/scripted-model'
import type { CodeRequest } from './request.ts'

async function creator(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness(options)
  const { ctx } = harness
  const agent = await harness.newAgent('creator')
  const shown: CodeRequest[] = []
  function attend(allow: boolean) {
    ctx.person.attend(ctx)
    return ctx.on('person/requests', () => {
      const [request] = ctx.person.pending()
      if (request?.kind !== 'code') return
      shown.push(request.details)
      ctx.person.answer(request.id, { allow, comment: 'Too long.' })
    })
  }
  const run = (name: string, input: object = {}, user = agent) =>
    callTool(ctx, user, name, input).then(({ text, errorCode }) => (errorCode ? `${errorCode}: ${text}` : text))
  return { ...harness, agent, shown, attend, run }
}

test('the agent inspects, mounts the example of its own prompt, calls it and unmounts it', async () => {
  const steps = (code: string) => [
    call('runtime', { topic: 'services' }),
    call('plugin_define', { name: 'greeter', code }),
    call('plugin_mount', { name: 'greeter', config: { greeting: 'Hi' } }),
    call('use_tool', { name: 'greet', arguments: { who: 'you' } }),
    call('runtime', { topic: 'rows' }),
    call('plugin_unmount', { name: 'greeter' }),
    call('use_tool', { name: 'greet', arguments: { who: 'you' } }),
    { text: 'Done.' },
  ]
  let example = ''
  const { agent, attend, shown, scratch } = await creator({
    script({ messages }) {
      example = /```ts\n([^]*?)```/.exec(messages[0]!.content)![1]!
      return steps(example)[messages.filter(({ role }) => role === 'tool').length]!
    },
  })
  attend(true)
  await ask(agent)
  const [services, , , greeting, rows, , after] = toolResults(agent)
  expect(services!.text).toMatch(/^tools: .*register\(\)/m)
  expect(greeting!.text).toBe('Hi, you')
  expect(rows!.text).toMatch(/^loop: loop; needs .*; provides loop[^]*^greeter: /m)
  expect(after!.errorCode).toBe('UNKNOWN_TOOL')
  expect(shown.map(({ files }) => files.map(({ text }) => text))).toEqual([[example, 'greeting: Hi\n']])
  expect(readdirSync(path.join(scratch.home, 'plugins/.mounted'))).toEqual([])
})

test('nothing but the person’s yes runs any of the code', async () => {
  const { ctx, agent, run, attend, cwd, shown } = await creator()
  const mark = path.join(cwd, 'ran')
  const code = `import fs from 'node:fs'\nfs.writeFileSync(${JSON.stringify(mark)}, '')\n${toolPlugin('mine', '""')}`
  ctx.approvals.setPreset(agent, 'full-access')
  ctx.on('tools/approve', async () => ({ decision: 'allow' }), { prepend: true })
  await run('plugin_define', { name: 'mine', code })
  expect(await run('plugin_mount', { name: 'mine' })).toMatch(/^DENIED: .*no one is there/)
  attend(false)
  expect(await run('plugin_mount', { name: 'mine' })).toBe('DENIED: The person refused, and said: Too long.')
  const rows = [{ id: 'mine', plugin: 'mine' }]
  expect(await run('preset_write', { name: 'kept', description: '', rows })).toMatch(/^DENIED/)
  await run('plugin_define', { name: 'mine', code: '// a\u2028b()\rc()' })
  await run('plugin_mount', { name: 'mine' })
  expect(shown.pop()!.files[0]!.text).toBe('// a\nb()\nc()')
  expect([existsSync(mark), shown.length]).toEqual([false, 2])

  expect(await run('plugin_define', { name: 'other', code: `import '${mark}.ts'` })).toMatch(/^BAD_PLUGIN/)
  expect(await run('preset_write', { name: 'kept', description: '', rows: [{ id: 'a', plugin: mark }] })).toMatch(
    /^NO_PLUGIN/,
  )
})

test('each mount asks again, a failing one leaves the last, and a mount goes with its agent', async () => {
  const { agent, run, attend, newAgent, shown } = await creator()
  vi.spyOn(console, 'error').mockImplementationOnce(() => {})
  attend(true)
  const other = await newAgent()
  const mount = async (name: string, code: string, everywhere?: boolean) => {
    await run('plugin_define', { name, code })
    return run('plugin_mount', { name, everywhere })
  }
  await mount('mine', toolPlugin('mine', '"one"'))
  expect(await mount('mine', toolPlugin('mine', '"two"', 'throw new Error("broken")'))).toMatch(/broken/)
  await mount('ours', toolPlugin('ours', '"shared"'), true)
  expect([await run('mine'), await run('ours', {}, other), shown.length]).toEqual(['one', 'shared', 3])
  expect(await run('mine', {}, other)).toMatch(/^UNKNOWN_TOOL/)
  await agent.dispose()
  expect(await run('ours', {}, other)).toMatch(/^UNKNOWN_TOOL/)
})

test('a written preset holds what was shown, and works after a restart', async () => {
  const { run, attend, shown, scratch, dispose } = await creator()
  attend(true)
  await run('plugin_define', { name: 'mine', code: toolPlugin('mine', 'config.word') })
  const write = (name: string, rows: object[]) =>
    run('preset_write', { name, description: 'Mine.', extends: 'standard', rows })
  expect(await write('standard', [])).toMatch(/already a preset/)
  expect(await write('kept', [{ id: 'nothing', disabled: true }])).toMatch(/no row has this id/)
  expect(await write('kept', [{ id: 'mine', plugin: 'mine', config: { word: 'kept' } }])).toMatch(/^Saved/)
  for (const { name, text } of shown.at(-1)!.files)
    expect(readFileSync(path.join(scratch.home, 'presets', name), 'utf8')).toBe(text)
  await dispose()
  const { ctx, newAgent } = await testHarness({ scratch })
  expect((await callTool(ctx, await newAgent('kept'), 'mine', {})).text).toBe('kept')
})
