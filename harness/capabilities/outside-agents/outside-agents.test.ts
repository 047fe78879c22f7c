import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import type { ApprovalAnswer, ApprovalDetails } from '#api/approvals'
import { conversation } from '#api/conversation'
import { userMessage } from '#core/llm/messages'
import { answerApprovals } from '#testing/answering'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

const command = [process.execPath, path.join(ROOT, 'e2e/support/acp-agent.mjs')]
const once = { allow: 'once' } as const

async function setUp(
  answer: (details: ApprovalDetails) => ApprovalAnswer | undefined = () => once,
  own = {},
  options: Parameters<typeof testHarness>[0] = {},
) {
  const agents = { toy: { enabled: true, name: 'Toy', command, ...own } }
  const harness = await testHarness({
    profile: 'web',
    homeFiles: { 'settings.yaml': JSON.stringify({ agents }) },
    ...options,
  })
  const { ctx } = harness
  const parent = await harness.newAgent()
  async function delegate(steps: object[], more = {}) {
    const { id, result } = await ctx.subagents.start(parent, {
      prompt: JSON.stringify(steps),
      name: 'Helper',
      provider: 'toy',
      ...more,
    })
    return { child: ctx.agents.get(id)!, ...(await result) }
  }
  return { ...harness, parent, delegate, asked: answerApprovals(ctx, answer) }
}

const running = (script: string) => ({
  toolCallId: script,
  kind: 'execute',
  title: 'Run it',
  rawInput: { command: script },
})
const editing = (file: string) => ({
  toolCallId: file,
  kind: 'edit',
  title: 'Edit',
  content: [{ type: 'diff', path: file, oldText: 'a\n', newText: 'b\n' }],
})

test('the model is told of an enabled agent, and that agent’s work is logged', async () => {
  const steps = [
    { say: 'Looking.' },
    { update: { sessionUpdate: 'tool_call', toolCallId: 'ls', kind: 'execute', title: 'Terminal' } },
    {
      update: {
        sessionUpdate: 'tool_call_update',
        ...running('ls'),
        title: 'ls',
        status: 'failed',
        rawOutput: 'no such folder',
      },
    },
    { update: { sessionUpdate: 'tool_call', ...editing('a.txt'), status: 'completed' } },
    { update: { sessionUpdate: 'plan', entries: [{ content: 'Look', status: 'completed', priority: 'low' }] } },
    { update: { sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount: 0.25, currency: 'USD' } } },
    { say: 'All ' },
    { say: 'done.' },
  ]
  const script = [
    call('subagent', { prompt: JSON.stringify(steps), context: 'toy', name: 'Helper' }),
    { text: 'Good.' },
  ]
  const { ctx, parent, model, asked } = await setUp(undefined, {}, { script })
  await ask(parent)
  expect(model.requests[0]!.raw).toContain('subagent also takes as its context: toy.')
  expect(toolResults(parent)).toEqual([{ text: 'Subagent "Helper" finished. Its report:\nAll done.' }])
  expect(asked).toMatchObject([
    { tool: 'toy', needs: [{ reason: expect.stringContaining('outside Bridle’s sandbox') }] },
  ])
  const child = await ctx.agents.resume(eventsOf(parent, 'subagent/started')[0]!.id)
  expect(child.session.project(conversation()).items).toMatchObject([
    { kind: 'notice' },
    { name: 'toy', state: 'done' },
    { text: 'Looking.' },
    { card: 'terminal', title: 'ls', state: 'failed', result: { content: [{ text: 'no such folder' }] } },
    { card: 'diff', result: { view: { hunks: [{ lines: ['-a', '+b'] }] } } },
    { text: 'All done.' },
    { outcome: 'completed' },
  ])
  expect([eventsOf(child, 'todos/changed'), child.session.summary.cost]).toEqual([
    [{ items: [{ text: 'Look', status: 'done' }] }],
    0.25,
  ])
})

test('it does not start while it is off, missing, refused, read-only or in an untrusted project', async () => {
  const { ctx, parent, delegate, asked, cwd } = await setUp(() => ({ allow: false }))
  const spawn = vi.spyOn(ctx.subprocess, 'spawn')
  const refusal = async (more = {}) => (await delegate([], more)).error!.message
  await expect(delegate([], { provider: 'codex' })).rejects.toThrow('"codex" is none of toy, fresh, fork.')
  expect(await refusal({ provider: 'fresh', model: { provider: 'outside', id: 'codex' } })).toContain('codex is off')
  expect(await refusal()).toContain('The person refused')
  writeFiles(cwd, { '.codex/config.toml': '' })
  expect(await refusal()).toContain('must trust the project')
  ctx.sandbox.setMode(parent, 'read-only')
  expect(await refusal()).toContain('read-only')
  ctx.settings.set([['agents', 'toy', 'command'], ['no-such-agent']])
  expect(await refusal()).toBe('no-such-agent is not installed.')
  expect([asked.length, spawn.mock.calls]).toEqual([1, []])
})

test('its requests go to the person, and a remembered answer covers no more than it says', async () => {
  const remembered = ['npm install a', 'a.txt']
  const { delegate, asked } = await setUp(({ tool, title }) =>
    tool === 'toy' || remembered.includes(path.basename(title)) ? { allow: 'session' } : { allow: false },
  )
  const requests = [
    running('npm install a'),
    running('npm install b'),
    running('npm publish'),
    editing('a.txt'),
    editing('b.txt'),
    editing('../c.txt'),
    editing('.mcp.json'),
  ]
  const { child } = await delegate(requests.map((request) => ({ ask: request })))
  const heard = JSON.stringify(child.session.history).match(/(allow|reject)_\w+/g)
  expect(heard).toEqual(
    ['allow', 'allow', 'reject', 'allow', 'allow', 'reject', 'reject'].map((word) => `${word}_once`),
  )
  expect(asked.slice(1).map(({ title }) => path.basename(title))).toEqual([
    'npm install a',
    'npm publish',
    'a.txt',
    'c.txt',
    '.mcp.json',
  ])
  expect(asked[3]).toMatchObject({ card: 'diff', input: { old_string: 'a\n', new_string: 'b\n' } })
})

test('stopping the parent withdraws its request and ends all that it started', async () => {
  const { ctx, parent, delegate, asked, cwd } = await setUp(({ tool }) => (tool === 'toy' ? once : undefined))
  const file = path.join(cwd, 'pid')
  const work = delegate([
    { child: "fs.writeFileSync('pid', `${process.pid}`); setInterval(() => {}, 1000)" },
    { ask: running('ls') },
  ])
  const pid = await vi.waitUntil(
    () => asked.length === 2 && existsSync(file) && Number(readFileSync(file, 'utf8')),
    20_000,
  )
  parent.cancel()
  const { outcome, child } = await work
  expect([outcome, ctx.person.pending()]).toEqual(['cancelled', []])
  expect(() => process.kill(pid, 0)).toThrow('ESRCH')
  expect(eventsOf(child, 'tool/result')).toHaveLength(2)
})

test.each([{}, { FORGETFUL: '1' }])(
  'a later turn goes on with the conversation, and only its own secrets are passed: %o',
  async (env) => {
    const { delegate } = await setUp(
      undefined,
      { env, mode: 'strict', passEnv: ['TOY_'] },
      { env: { TOY_API_KEY: 'its own' } },
    )
    const { child } = await delegate([{ say: 'First answer.' }], { continuable: true })
    child.followup(userMessage('[{"report":true}]'))
    await child.idle()
    const report = JSON.parse((child.session.history.at(-1)!.content[0] as { text: string }).text)
    expect(report).toMatchObject({ resumed: !('FORGETFUL' in env), mode: 'strict', env: { TOY_API_KEY: 'its own' } })
    expect(report.text.includes('First answer.')).toBe('FORGETFUL' in env)
    expect(report.env).not.toHaveProperty('DEEPSEEK_API_KEY')
  },
)

test('failures are the runtime’s word, and name their cause', async () => {
  const { ctx, delegate } = await setUp()
  expect(await delegate([{ say: 'Success!' }, { crash: 'out of cheese' }])).toMatchObject({
    outcome: 'failed',
    error: { message: expect.stringContaining('out of cheese') },
  })
  expect((await delegate([{ stopReason: 'refusal' }])).error!.message).toBe('Toy stopped early (refusal).')
  expect((await delegate([], { schema: { type: 'number' } })).output).toBe(42)
  ctx.settings.set([['agents', 'toy', 'env'], { SIGNED_OUT: '1' }])
  expect((await delegate([])).error!.code).toBe('NO_CREDENTIAL')
})
