import { describe, expect, test, vi } from 'vitest'
import { jobList } from '#capabilities/jobs/events'
import type { Agent } from '#core/agent/agent'
import { cast, endless, type Line } from '#testing/cast'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call, type WireRequest } from '#testing/scripted-model'
import { workflowSteps } from './events.ts'

const steps = (agent: Agent) => agent.session.project(workflowSteps)['job-1'] ?? []
const lastAsked = ({ messages }: WireRequest) => messages.at(-1)!.content

async function start(tool: string, args: object, parts: Record<string, Line[]> = {}, config?: object) {
  const script = cast({ Lead: [call(tool, args), { text: 'Noted.' }, { text: 'Noted again.' }], ...parts })
  const harness = await testHarness({ script, patch: config && [{ id: 'standard/workflow', config }] })
  const agent = await harness.newAgent()
  return { ...harness, agent, turn: ask(agent, 'Lead') }
}

describe('workflow', () => {
  test('fans out with parallel and pipeline; a failure is null and is reported', async () => {
    const script = `phase('Find')
      const found = await parallel([() => agent('Echo a'), agent('Break', { name: 'Broken' })])
      phase('Count')
      const schema = { type: 'object', required: ['n'] }
      const counts = await pipeline(['x', 'y'], (item) => agent('Count ' + item, { schema }), ({ n }, item) => item + n)
      return { found, counts, shell: (await tools.bash({ command: 'echo hi' })).output }`
    const { agent, turn } = await start(
      'workflow',
      { script },
      { Echo: [(request) => ({ text: lastAsked(request) })], Break: [], Count: [{ text: '{"n":2}' }] },
    )
    await turn
    const [{ text, errorCode }] = toolResults(agent) as [{ text: string; errorCode?: string }]
    expect(errorCode).toBeUndefined()
    expect(text).toMatch(/^Item 1 failed and is null.*"Broken" failed/)
    expect(text).toContain('{"found":["Echo a",null],"counts":["x2","y2"],"shell":"hi\\n"}')
    expect(
      steps(agent)
        .map(({ phase, status }) => `${phase} ${status}`)
        .sort(),
    ).toEqual(['Count done', 'Count done', 'Find done', 'Find failed'])
    expect(agent.session.project(jobList)).toMatchObject([{ kind: 'workflow', status: 'done' }])
  })

  test('in the background it outlives the turn with its calls, and the agent is told its result', async () => {
    const release = Promise.withResolvers<void>()
    const script = `const [, file] = await Promise.all([agent('Slow'), tools.bash({ command: 'until [ -e go ]; do sleep 0.02; done; echo went' })]); return file.output`
    const parts = { Slow: [async () => (await release.promise, call('bash', { command: 'touch go' })), { text: 'Ok' }] }
    const { agent, turn, model } = await start('workflow', { script, background: true }, parts)
    await turn
    await vi.waitUntil(() => eventsOf(agent, 'tool/start').length === 2, 20_000)
    await ask(agent, 'Anything?')
    release.resolve()
    await agent.settled()
    expect(lastAsked(model.requests.at(-1)!)).toMatch(/job-1 \(Workflow\) has finished.\nwent/)
    expect(eventsOf(agent, 'tool/result').map(({ message }) => message.errorCode)).toEqual([undefined, undefined])
  })

  test('stopping its job stops its children, and the agent goes on', async () => {
    const script = `await parallel([agent('Hang 1'), agent('Hang 2')])`
    const { agent, turn, ctx } = await start('workflow', { script }, { Hang: [endless] })
    await vi.waitUntil(() => steps(agent).length === 2, 20_000)
    await ctx.jobs.stop(agent, 'job-1', 'person')
    expect(await turn).toEqual({ outcome: 'completed' })
    expect(steps(agent).map(({ status }) => status)).toEqual(['stopped', 'stopped'])
    expect(toolResults(agent)).toMatchObject([{ errorCode: 'CANCELLED' }])
    expect(ctx.agents.list()).toEqual([agent])
  })

  test.each([
    ['CODE_TIME_LIMIT', `agent('Hang'); for (;;) {}`],
    ['CODE_MEMORY_LIMIT', `await parallel([() => { for (const all = []; ; ) all.push(new Uint8Array(1e6)) }])`],
    ['TOO_MANY_SUBAGENTS', `for (;;) try { await agent('Quick') } catch {}`],
    ['CODE_FAILED', `await agent('Quick', { colour: 'red' })`],
  ])('%s ends %s', async (errorCode, script) => {
    const config = { seconds: errorCode === 'CODE_TIME_LIMIT' ? 0.5 : 25, memoryMb: 16, agents: 3 }
    const { agent, turn, ctx } = await start(
      'workflow',
      { script },
      { Hang: [endless], Quick: [{ text: 'Ok' }] },
      config,
    )
    expect(await turn).toEqual({ outcome: 'completed' })
    expect(toolResults(agent)).toMatchObject([{ errorCode }])
    expect(agent.session.project(jobList)).toMatchObject([{ status: 'failed' }])
    expect(ctx.agents.list()).toEqual([agent])
  })
})

describe('ralph', () => {
  const say = (report: object) => ({ text: JSON.stringify({ summary: 'Worked', evidence: ['npm test'], ...report }) })
  const goOn = say({ status: 'continue', nextSteps: ['fix the parser'] })

  test('hands each fresh agent the last report, until one is complete with evidence', async () => {
    const round: Line = (request) =>
      lastAsked(request).includes('fix the parser') ? say({ status: 'complete', evidence: [] }) : goOn
    const { agent, turn, model } = await start(
      'ralph',
      { goal: 'Green tests' },
      { Green: [round, say({ status: 'complete' })] },
    )
    await turn
    expect(toolResults(agent)).toEqual([
      { text: 'Round 2 reports that the goal is met.\nWorked\nEvidence:\n- npm test' },
    ])
    expect(steps(agent)).toMatchObject([1, 2].map((n) => ({ name: `Round ${n}`, status: 'done', summary: 'Worked' })))
    expect(model.requests[2]!.messages.filter(({ role }) => role === 'assistant')).toEqual([])
  })

  test.each([
    ['ROUND_LIMIT', [goOn], /not met after 2 rounds[^]*fix the parser/, 2],
    ['BLOCKED', [say({ status: 'blocked', blocker: 'No key' })], /Blocker: No key/, 1],
    ['SUBAGENT_FAILED', [], /"Round 1" failed/, 1],
  ])('ends with %s', async (errorCode, lines, text, rounds) => {
    const { agent, turn } = await start('ralph', { goal: 'Green tests', rounds: 2 }, { Green: lines })
    await turn
    expect(toolResults(agent)).toEqual([{ errorCode, text: expect.stringMatching(text) }])
    expect(steps(agent)).toHaveLength(rounds)
  })
})
