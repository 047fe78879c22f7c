import { mkdirSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { conversation } from '#api/conversation'
import { meter } from '#capabilities/compaction/meter'
import { goalState } from '#capabilities/goals/events'
import { jobList } from '#capabilities/jobs/events'
import { scheduleList } from '#capabilities/schedules/events'
import { children } from '#capabilities/subagents/events'
import { workflowSteps } from '#capabilities/workflow/events'
import { userMessage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import { openWork } from '#core/session/open-work'
import { summary } from '#core/session/summary'
import { exported, historyOf, importHarness } from '#testing/imports'
import { DOT, jsonLines, OTHER_LOGS, piLog, text, writeLog } from '#testing/other-logs'

const header = (fields: object = {}) => ({ type: 'session', format: 'bridle', version: 1, id: 's', ...fields })
const ownLog = (events: [string, unknown][], fields?: object) => [
  header(fields),
  ...events.map(([type, data], seq) => ({ seq, time: 1e12 + seq, type, data })),
]
const said = (content: Parameters<typeof userMessage>[0], origin = {}): [string, unknown] => [
  'user/message',
  { message: userMessage(content, origin) },
]

test('a file brings no power with it', async () => {
  const { ctx, cwd, load, goOn, newAgent } = await importHarness()
  const victim = await newAgent()
  const privateHash = await ctx.attachments.put(Buffer.from(DOT, 'base64'))
  const { session } = await load(
    ownLog(
      [
        ['sandbox/mode', { mode: 'danger-full-access' }],
        ['sandbox/granted', { grant: { kind: 'network' } }],
        ['approval/rule-added', { id: '1', rule: { need: { kind: 'network' } } }],
        ['someday/allowed', { everything: true }],
        ['model/selected', { model: { provider: 'anthropic', id: 'claude-opus-5-5' } }],
        ['request/header', { model: { provider: 'deepseek', id: 'deepseek-flash' }, system: 'PLANTED', tools: [] }],
        ['inbox/queued', { delivery: 'steer', message: userMessage('PLANTED') }],
        ['goal/changed', { revision: 1, goal: { objective: 'PLANTED', status: 'active', round: 0, maxRounds: 9 } }],
        ['schedule/set', { id: '1', prompt: 'PLANTED', at: 0, left: 9 }],
        [
          'job/started',
          { id: 'job-1', kind: 'agent', title: 'x', childId: victim.id, rerun: { name: 'bash', arguments: '{}' } },
        ],
        ['subagent/started', { id: victim.id, name: 'helper', continuable: true }],
        ['session/archived', { archived: true }],
        said('PLANTED', { source: 'instructions', key: 'AGENTS.md' }),
        said([
          { type: 'text', text: 'Hello' },
          { type: 'image', attachment: privateHash, mediaType: 'image/png' },
        ]),
      ],
      { id: victim.id, parentId: victim.id, preset: 'code', cwd: '/', worktree: { root: '/', cwd: '/', branch: 'x' } },
    ),
  )
  expect(session).toMatchObject({ cwd, preset: 'standard', parentId: undefined, archived: false })
  expect(session.worktree).toBeUndefined()
  const events = ctx.sessions.read(session.id)
  expect(JSON.stringify(events)).not.toMatch(new RegExp(`${victim.id}|${privateHash}|rerun`))
  expect(events.filter(({ type }) => type === 'import/inert')).toHaveLength(11)

  const agent = await ctx.agents.resume(session.id)
  expect(ctx.sandbox.policy(agent)).toMatchObject({
    mode: 'workspace-write',
    network: ctx.sandbox.policy(victim).network,
  })
  expect([agent.inbox, agent.session.project(scheduleList), agent.session.project(children)]).toEqual([[], [], []])
  expect(agent.session.project(goalState).goal).toBeUndefined()
  expect(agent.session.project(jobList)).toMatchObject([{ status: 'interrupted' }])
  const request = await goOn(session.id)
  expect(request.format).toBe('deepseek')
  expect(request.raw).not.toContain('PLANTED')
  expect(request.raw).toContain('imported from a Bridle log')
})

test('a file chooses its folder only among projects', async () => {
  const { ctx, cwd, load, scratch } = await importHarness()
  const at = (name: string) => path.join(scratch.root, name)
  for (const name of ['plain', 'repository/.git', 'user/.git', 'user/.editor/.git'])
    mkdirSync(at(name), { recursive: true })
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, at('user'))
  const folderFor = async (recorded: string) => (await load(piLog(recorded))).session.cwd
  expect(await folderFor(at('repository'))).toBe(at('repository'))
  for (const recorded of [
    at('plain'),
    at('gone'),
    at('user'),
    at('user/.editor'),
    at('log.jsonl'),
    '.',
    'a\0b',
    '//host/share',
  ])
    expect(await folderFor(recorded)).toBe(cwd)
  vi.unstubAllEnvs()

  expect((await load(piLog(at('gone')))).notes).toEqual([
    `${at('gone')} is not a project here, so the session works in ${cwd}.`,
  ])
  const file = writeLog(scratch.root, piLog(at('plain')))
  await expect(ctx.transfer.import({ file })).rejects.toMatchObject({ code: 'NO_FOLDER' })
  expect((await ctx.transfer.import({ file, cwd: at('plain') })).session.cwd).toBe(at('plain'))
  expect(await folderFor(at('plain'))).toBe(at('plain'))
})

test('what is refused gets a reason and leaves nothing behind', async () => {
  const { ctx, cwd, load, scratch } = await importHarness()
  const good = jsonLines(piLog(cwd))
  const picture = [
    header(),
    { type: 'attachment', hash: 'h', base64: DOT },
    ownLog([said([{ type: 'image', attachment: 'h', mediaType: '' }])])[1],
  ]
  const chain = Array.from({ length: 20 }, (_, at) => header({ id: `s${at}`, parentId: `s${at - 1}` }))
  const cases: [Parameters<typeof load>[0], RegExp][] = [
    ['', /not a session log of Bridle, DSH, pi, Claude Code or Codex/],
    ['name,age\nx,1\n', /not a session log/],
    [Buffer.from(`\ufeff${good}`, 'utf16le'), /UTF-8/],
    ['PK\x03\x04 and no more', /Cannot import log.jsonl: .*zip/i],
    [[header()], /no messages/],
    [[header({ version: 2 })], /format 2, which is newer/],
    [`${jsonLines(picture)}${' '.repeat(70_000)}\n{"a":${'['.repeat(1e6)}`, /100 levels of JSON/],
    [zstdCompressSync(good + 'x'.repeat(65e6)), /64,000,000 bytes in a line/],
    [chain, /16 levels of subagents/],
  ]
  for (const [content, reason] of cases) await expect(load(content)).rejects.toThrow(reason)
  await expect(ctx.transfer.import({ file: path.join(cwd, 'none') })).rejects.toThrow(/no such file/)
  expect(ctx.store.list()).toEqual([])
  expect(readdirSync(path.join(scratch.home, 'attachments'))).toEqual([])
})

const model = { provider: 'deepseek', id: 'deepseek-flash' }
const calls = (...ids: string[]) => ({
  message: {
    role: 'assistant',
    model,
    content: [text('So.'), ...ids.map((id) => ({ type: 'tool-call', id, name: 'run_code', arguments: '{}' }))],
  },
  finish: 'stop',
  usage: { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 },
  runs: [{ block: 0, sizes: [3], gaps: [1] }],
})
const result = (callId: string) => ({ message: { role: 'tool', callId, name: 'run_code', content: [text('ok')] } })
const OWN = ownLog([
  ['turn/start', {}],
  ['step/start', {}],
  said('Date', { source: 'date', key: 'date' }),
  said('Count the marbles.'),
  ['assistant/message', calls('a', 'b')],
  ['tool/call', { callId: 'a', name: 'run_code', card: 'generic', title: '' }],
  ['tool/start', { callId: 'a' }],
  ['tool/call', { callId: 'a.1', parentId: 'a', name: 'bash', card: 'terminal', title: 'ls', arguments: '{}' }],
  ['job/started', { id: 'job-1', kind: 'workflow', title: 'x', callId: 'a' }],
  ['workflow/step', { jobId: 'job-1', childId: 'k', name: 'kid', status: 'running' }],
  ['subagent/started', { id: 'k', name: 'kid', continuable: true }],
  ['tool/result', { ...result('a.1'), parentId: 'a' }],
  ['tool/result', result('b')],
  ['tool/result', result('a')],
  ['step/end', {}],
  ['compaction/start', { reason: 'manual', before: 9 }],
  [
    'surface/replace',
    {
      reason: 'compaction',
      edits: [
        { from: 2, to: 3, message: userMessage('In short.') },
        { from: 13, to: 13, ...result('a') },
      ],
    },
  ],
  ['assistant/message', calls()],
  ['turn/end', { outcome: 'completed' }],
]).toSpliced(1, 0, header({ id: 'k', parentId: 's' }))

test('seqs and ids follow the lines that are left', async () => {
  const { ctx, load } = await importHarness()
  const { session, notes } = await load(jsonLines(OWN).replace('"turn/start"', '"turn/sta'))
  expect(notes).toEqual(['Line 3 of log.jsonl is damaged, and was left out.'])
  expect(historyOf(ctx, session.id)).toEqual(['In short.', 'So.', 'ok', 'ok', 'So.'])
})

const ODD = [
  '',
  ' ',
  '\ud83d',
  '__proto__',
  'constructor',
  'a',
  'b',
  'k',
  'user',
  'tool',
  'image',
  'x'.repeat(600),
  -1,
  0.5,
  3,
  1e300,
  null,
  true,
  [],
  [null],
  {},
]

/** Sets one value somewhere in a row. */
function spoil(row: unknown, pick: number, value: unknown): unknown {
  let places = 0
  JSON.stringify(row, (_, field) => (places++, field))
  let place = 0
  return JSON.parse(JSON.stringify(row, (_, field) => (place++ === pick % places ? value : field)) ?? '0')
}

const index = fc.noBias(fc.nat(9999))
const change = fc.tuple(
  fc.constantFrom('drop', 'copy', 'move', 'spoil', 'spoil', 'tear'),
  index,
  index,
  fc.constantFrom(...ODD, undefined),
)

test.each(Object.entries({ ...OTHER_LOGS, bridle: () => OWN }))(
  'however a log of %s is damaged, what is imported is sound',
  async (_, logOf) => {
    const { ctx, cwd, load, goOn } = await importHarness()
    let imported = 0
    const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 8 }), async (changes) => {
      const rows: unknown[] = [...logOf(cwd)]
      for (const [kind, one, other, value] of changes) {
        const at = one % rows.length
        const row = rows[at] ?? {}
        if (kind === 'drop' || kind === 'move') rows.splice(at, 1)
        if (kind === 'copy' || kind === 'move') rows.splice(other % (rows.length + 1), 0, row)
        if (kind === 'spoil') rows[at] = spoil(row, other, value)
        if (kind === 'tear') rows[at] = JSON.stringify(row).slice(0, other % 60)
      }
      const content = rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n')
      const outcome = await load(content).catch(({ code }) => {
        expect(code).toMatch(/^(EMPTY_LOG|UNKNOWN_FORMAT|NEWER_FORMAT)$/)
      })
      if (!outcome) return
      imported++
      for (const id of ctx.sessions.tree(outcome.session.id)) {
        const events = ctx.sessions.read(id)
        const fold = <State>(projection: Projection<State>) =>
          events.reduce(projection.apply, projection.init(ctx.sessions.header(id)))
        for (const projection of [meter, conversation(), workflowSteps] as Projection<unknown>[]) fold(projection)
        expect(fold(openWork)).toEqual({ turn: false, step: false, calls: new Map() })
        expect(fold(summary)).toEqual(ctx.store.summary(id))
        expect(
          events.every(({ seq, time }, at) => seq === at && time >= (events[at - 1]?.time ?? 0) && time <= Date.now()),
        ).toBe(true)
      }
      await exported(ctx, outcome.session.id, 'html')
      await goOn(outcome.session.id)
    })
    const numRuns = Number(process.env.FUZZ_RUNS ?? 40)
    await fc.assert(property, { seed: 6, numRuns })
    expect(imported).toBeGreaterThan(numRuns / 2)
  },
  600_000,
)
