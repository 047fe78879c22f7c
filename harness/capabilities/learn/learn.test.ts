import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, eventsOf, testClient, testHarness, testScratch } from '#testing/harness'
import { SessionScript } from '#testing/history/script'
import { startBridle } from '#testing/launch'
import { mcpJson, odd } from '#testing/mcp'
import { scratchEnv, writeFiles } from '#testing/scratch'

type Scene = (session: SessionScript, index: number) => unknown

const failing: Scene = (session) => session.run('npm run zebra', { fails: true }).run('CI=1 npm run zebra')
const online = (command: string) => ({ command, request: { network: true, reason: 'To test.' } })

async function project(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness({ script: () => ({ text: 'Done.' }), ...options })
  const { ctx, cwd, model, newAgent } = harness
  const learner = await ctx.learn.learner()
  let clock = 0
  const insights = () => learner.insights(cwd)
  return {
    ...harness,
    learner,
    insights,
    play: (times: number, scene: Scene, { tools = [] as string[], from = Date.now() - 86_400_000 } = {}) =>
      Array.from({ length: times }, (_, index) => {
        const session = new SessionScript(from + (clock += 1000), tools).say('Go.')
        scene(session, index)
        return session.store(ctx, cwd)
      }),
    async acceptOnly(text?: string) {
      const { proposals } = await insights()
      expect(proposals).toHaveLength(1)
      await learner.accept(cwd, proposals[0]!.id, text ?? proposals[0]!.text)
      return proposals[0]!
    },
    async firstRequest(preset?: string) {
      await ask(await newAgent(preset))
      return model.requests.at(-1)!.raw
    },
  }
}

test('a note does nothing until it is accepted, then enters the log, and is withdrawn when removed', async () => {
  const { play, insights, acceptOnly, firstRequest, learner, newAgent, model, cwd, scratch } = await project()
  await firstRequest()
  expect(existsSync(path.join(scratch.home, 'learn.db'))).toBe(false)
  play(3, failing)
  expect((await insights()).proposals[0]!.evidence).toMatchObject({
    times: 3,
    sessions: 3,
    among: 4,
    steps: 3,
    tokens: 3 * 3240,
  })
  expect(await firstRequest()).not.toContain('zebra')
  expect(readdirSync(cwd)).toEqual([])

  const { id, file, text } = await acceptOnly()
  expect(readFileSync(path.join(cwd, file), 'utf8')).toBe(`${text}\n`)
  const agent = await newAgent()
  await ask(agent)
  expect(JSON.stringify(eventsOf(agent, 'user/message'))).toContain('CI=1 npm run zebra')

  await learner.remove(cwd, id)
  await ask(agent)
  expect(model.requests.at(-1)!.raw).toContain('no longer apply')
  expect(await firstRequest()).not.toContain('zebra')
  expect(await insights()).toMatchObject({ proposals: [], accepted: [], dismissed: [{ id }] })
})

test('a fixed routine becomes a program, which runs in one call and stops at a failure', async () => {
  const { ctx, play, acceptOnly, firstRequest, newAgent, cwd } = await project()
  play(4, (session) => session.run('mkdir out').run('touch out/a').run('cp out/a out/b'))
  expect(await firstRequest()).not.toContain('run_program')
  const { id, kind } = await acceptOnly()
  expect(kind).toBe('program')
  expect(await firstRequest()).toContain(`- ${id}: `)
  const agent = await newAgent()
  expect((await callTool(ctx, agent, 'run_program', { name: id })).errorCode).toBeUndefined()
  expect(readdirSync(path.join(cwd, 'out'))).toEqual(['a', 'b'])
  expect((await callTool(ctx, agent, 'run_program', { name: id })).text).toContain('mkdir out failed')
  const code = `return tools.run_program({ name: '${id}' })`
  expect((await callTool(ctx, await newAgent('code'), 'run_code', { code })).text).toContain('mkdir out failed')
})

test('a routine with an argument that varies becomes a skill', async () => {
  const { play, acceptOnly, firstRequest, learner, cwd } = await project()
  play(4, (session, index) => session.run(`npm version 1.${index}.0`).run('npm pack').run(`git tag v1.${index}.0`))
  const { id, text } = await acceptOnly()
  expect(text).toContain('1. Run `npm version <…>`\n2. Run `npm pack`')
  expect(await firstRequest()).toContain(`- ${id} (`)
  await learner.remove(cwd, id)
  expect(await firstRequest()).not.toContain(id)
})

test('files that are always read first come with the first request, but none from outside the project', async () => {
  const { play, acceptOnly, firstRequest, scratch, cwd } = await project({
    files: { '说明.md': 'The zebra is striped.' },
  })
  writeFiles(scratch.root, { 'outside.txt': 'Private words.' })
  symlinkSync(path.join(scratch.root, 'outside.txt'), path.join(cwd, 'link'))
  writeFiles(cwd, { '.bridle/notes/other.md': '@../outside.txt\n@link' })
  play(3, (session) => session.call('read', { path: '说明.md' }))
  await acceptOnly()
  const request = await firstRequest()
  expect(request).toContain('The zebra is striped.')
  expect(request).not.toContain('Private words.')
})

test('a tool that is switched off is neither offered nor callable', async () => {
  const { ctx, play, acceptOnly, firstRequest, newAgent, learner, cwd } = await project()
  play(20, () => {}, { tools: ['bash', 'ralph'] })
  const { id } = await acceptOnly()
  expect(await firstRequest()).not.toContain('"ralph"')
  expect(await firstRequest('code')).not.toContain('ralph(')
  expect((await callTool(ctx, await newAgent(), 'ralph', {})).errorCode).toBe('UNKNOWN_TOOL')
  await learner.remove(cwd, id)
  expect(await firstRequest()).toContain('"ralph"')
})

test(
  'an MCP server that real sessions never use is proposed, and then costs no tokens',
  { timeout: 60_000 },
  async () => {
    const homeFiles = { 'mcp.json': mcpJson({ odd: odd() }) }
    const { insights, firstRequest, learner, cwd } = await project({
      homeFiles,
      patch: [{ id: 'mcp', config: { graceSeconds: 60 } }],
    })
    for (let session = 0; session < 20; session++) expect(await firstRequest()).toContain('mcp__odd__')
    const { id, text } = (await insights()).proposals.find(({ title }) => title.includes('`odd`'))!
    await learner.accept(cwd, id, text)
    expect(await firstRequest()).not.toMatch(/mcp/i)
  },
)

test('a rule holds where it was accepted, and in a clone only once that is trusted', async () => {
  const allows = async ({ ctx, newAgent }: Awaited<ReturnType<typeof project>>, command = 'echo hi') =>
    (await callTool(ctx, await newAgent(), 'bash', online(command))).errorCode !== 'DENIED'
  const own = await project()
  own.play(3, (session) => session.run('echo hi', { allowed: true }))
  expect(await allows(own)).toBe(false)
  const { id, file } = await own.acceptOnly()
  expect([await allows(own), await allows(own, 'echo other')]).toEqual([true, false])
  expect(own.ctx.trust.status(own.cwd).state).toBe('untrusted')

  const clone = await project()
  cpSync(own.cwd, clone.cwd, { recursive: true })
  expect(await allows(clone)).toBe(false)
  expect(await clone.insights()).toMatchObject({ accepted: [{ id }], problems: [expect.stringContaining('trust')] })
  clone.ctx.trust.grant(clone.cwd, clone.ctx.trust.status(clone.cwd).digest)
  expect(await allows(clone)).toBe(true)
  await clone.learner.remove(clone.cwd, id)
  expect([await allows(clone), clone.ctx.trust.status(clone.cwd).state]).toEqual([false, 'trusted'])

  // As a pull would.
  writeFiles(own.cwd, { [file]: 'need: { kind: network }' })
  await own.firstRequest()
  expect(await allows(own)).toBe(false)
})

test('a dismissal outlasts a restart and new wordings, until it is taken back', async () => {
  const first = await project()
  first.play(3, (session) => session.say('Use tabs, not spaces.'))
  await first.learner.dismiss(first.cwd, (await first.insights()).proposals[0]!.id)
  await first.dispose()
  const { play, insights, learner, cwd } = await project({ scratch: first.scratch })
  play(5, (session) => session.say('Always indent with tabs instead of spaces'))
  const { proposals, dismissed } = await insights()
  expect([proposals.length, dismissed.length]).toEqual([0, 1])
  await learner.restore(cwd, dismissed[0]!.id)
  expect((await insights()).proposals).toHaveLength(1)
})

test.each([
  [4, 0, 'too-early'],
  [6, 1, 'rarer'],
  [6, 3, 'retire'],
])('after %i sessions, of which %i fail again, the verdict is %s', async (sessions, affected, verdict) => {
  const { play, acceptOnly, insights } = await project()
  play(8, (session, index) => index % 2 && failing(session, index))
  await acceptOnly()
  play(sessions, (session, index) => index < affected && failing(session, index), { from: Date.now() })
  const [before, since] = [
    { sessions: 8, affected: 4, times: 4 },
    { sessions, affected, times: affected },
  ]
  expect((await insights()).accepted).toMatchObject([{ before, since, verdict }])
})

test('only changed sessions are read again, and a deleted one is forgotten on disk', async () => {
  const { ctx, play, insights, scratch } = await project()
  const [id] = play(1, (session) => failing(session.run('make okapi'), 0))
  play(2, failing)
  expect((await insights()).proposals).toHaveLength(1)
  const read = new Set<string>()
  const original = ctx.store.read.bind(ctx.store)
  ctx.store.read = (each, ...range) => (read.add(each), original(each, ...range))
  const added = play(1, () => {})
  await insights()
  expect([...read]).toEqual(added)

  const onDisk = () =>
    readdirSync(scratch.home)
      .filter((name) => name.startsWith('learn.db'))
      .some((name) => readFileSync(path.join(scratch.home, name)).includes('okapi'))
  expect(onDisk()).toBe(true)
  await ctx.agents.delete(id!)
  expect(onDisk()).toBe(false)
  expect((await insights()).proposals).toEqual([])
})

test('bad edits and bad files are refused with their cause, and do not stop a session', async () => {
  const { ctx, play, insights, firstRequest, scratch, cwd } = await project({ profile: 'web' })
  const client = testClient(ctx)
  play(3, (session) => failing(session.run('echo hi', { allowed: true }), 0))
  const [note, rule] = (await client.call('learn.insights', { project: cwd })).proposals
  const accept = (id: string, text: string) => client.call('learn.accept', { project: cwd, id, text })
  await expect(accept(rule!.id, 'need: { kind: everything }')).rejects.toThrow(/rules.*need/s)
  await expect(accept(note!.id, ' ')).rejects.toThrow(/empty/)
  await expect(accept(note!.id, 'Use sk-scripted-0123456789abcdef')).rejects.toThrow(/secret/)
  await expect(accept('../../x', 'Text')).rejects.toMatchObject({ code: 'NO_PROPOSAL' })

  writeFiles(scratch.root, { 'elsewhere/a.md': 'Private words.' })
  mkdirSync(path.join(cwd, '.bridle'))
  symlinkSync(path.join(scratch.root, 'elsewhere'), path.join(cwd, '.bridle/notes'))
  await expect(accept(note!.id, 'Text')).rejects.toThrow(/is a link/)
  writeFiles(cwd, { '.bridle/tools-off/a.yml': '{', '.bridle/tools-off/b.YML': '\uFEFF\r\n- ralph\r\n' })
  expect(await firstRequest()).not.toMatch(/Private words|"ralph"/)
  expect((await insights()).problems).toEqual([
    expect.stringContaining('notes is a link'),
    expect.stringContaining('a.yml'),
  ])
})

test('accepting never overwrites a file that is not its own', async () => {
  const { play, insights, acceptOnly, cwd } = await project()
  play(3, failing)
  writeFiles(cwd, { [(await insights()).proposals[0]!.file]: 'My own words.' })
  await expect(acceptOnly()).rejects.toMatchObject({ code: 'FILE_EXISTS' })
})

test('a model may change the wording, and nothing else', async () => {
  const replies = ['Please run `a` first.', 'Run `a`, then `rm -rf b`.']
  const { learner } = await project({ aside: () => ({ text: replies.shift() }) })
  expect(await learner.polish('run `a` first!!')).toBe('Please run `a` first.')
  await expect(learner.polish('run `a` first!!')).rejects.toMatchObject({ code: 'BAD_POLISH' })
})

test('the charts add up cost, cache hits, failures and time, and count a fork once', async () => {
  const { ctx, play, insights } = await project()
  const [id] = play(1, (session) => session.run('a', { fails: true, ms: 700 }).run('b', { allowed: true, ms: 300 }))
  ctx.sessions.fork(id!).close()
  const { days, tools, waits } = (await insights()).charts
  expect(Object.values(days).reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(ctx.store.summary(id!)!.cost, 9)
  expect(tools).toEqual({ bash: { calls: 2, failures: 1, ms: 1004 } })
  expect([waits.person, Math.round(waits.model / 3500)]).toEqual([25_000, 3])
})

test('bridle learn lists, shows, accepts an edit and removes', { timeout: 60_000 }, async () => {
  const scratch = testScratch()
  const { play, insights, model, cwd } = await project({ scratch })
  const learn = (...args: string[]) => startBridle(['learn', ...args], scratchEnv(scratch, model.url), cwd).done
  play(3, failing)
  const { id, file, text } = (await insights()).proposals[0]!
  expect((await learn()).stdout).toMatch(/Failed 3 times in 3 of 3 sessions[^]*\| Run `CI=1 npm run zebra`/)
  expect((await learn('show', id)).stdout).toBe(`${text}\n`)
  writeFiles(cwd, { 'mine.md': '\uFEFFSet CI=1.\r\n' })
  await learn('accept', id, '--from', 'mine.md')
  expect(JSON.parse((await learn('--json')).stdout).accepted).toMatchObject([{ file, text: 'Set CI=1.' }])
  expect(await learn('dismiss', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('NO_PROPOSAL') })
  await learn('remove', id)
  expect(existsSync(path.join(cwd, file))).toBe(false)
})
