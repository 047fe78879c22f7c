import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { linkSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { onLines } from '#api/lines'
import type { SessionEvent } from '#core/session/events'
import { never } from '#testing/cli'
import { ask, testHarness, testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'
import { startStrictServer } from '#testing/strict/server'
import { BRIDLE_BIN } from '#testing/programs'
import { amount, dice, IS_LINUX, IS_LONG, logsIn, patience, processesOf, SEED, soon } from './support.ts'

const KILLS = Number(process.env.FAULTS_KILLS ?? amount(7, 200))
const KILLS_IN_A_HOME = 14
const BODY = 'A line that must survive.\n'.repeat(40_000)
const FILES = ['plain.txt', 'linked.txt']

/** What a run is killed in: the event that begins it, and the most milliseconds to let pass. */
const MOMENTS = [
  ['streaming', 'step/start', 40],
  ['a command', 'tool/call bash', 300],
  ['an edit', 'tool/call edit', 40],
  ['a subagent', 'tool/call subagent', 200],
  ['compaction', 'compaction/start', 25],
  ['closing', 'turn/end', 15],
  ['starting', undefined, 600],
] as const

async function killsInOneHome(first: number, count: number, hits: Map<string, number>) {
  const roll = dice(SEED * 1000 + first)
  const scratch = testScratch()
  const { cwd, home } = scratch
  const read = (name: string) => readFileSync(path.join(cwd, name), 'utf8')
  writeFiles(cwd, { 'plain.txt': `mark\n${BODY}`, 'linked.txt': `mark\n${BODY}`, 'ran.txt': '' })
  linkSync(path.join(cwd, 'linked.txt'), path.join(cwd, 'link.txt'))

  let steps: object[] = []
  const server = await startStrictServer(({ raw, body }) => {
    const isChild = !raw.includes('Begin.')
    const last = body.messages.at(-1)!
    const reply = isChild ? (last.role === 'tool' ? undefined : call('bash', { command: 'sleep 0.1' })) : steps.shift()
    return { reasoning: 'Thinking. '.repeat(20), text: 'Words. '.repeat(200), piece: 9, hold: setTimeout(20), ...reply }
  })
  const env = scratchEnv(scratch, server.url)
  expect(await startBridle(['run', 'Begin.'], env, cwd).done).toMatchObject({ code: 0 })
  const [id] = logsIn(home).keys()

  for (let round = first; round < first + count; round++) {
    const [moment, trigger, longest] = MOMENTS[round % MOMENTS.length]!
    const where = `seed ${SEED}, kill ${round}, in ${moment}`
    const file = FILES[roll(2)]!
    const work = {
      'a command': [call('bash', { command: `echo run${round}x >> ran.txt; setsid sleep 40 & sleep 40` })],
      'an edit': [
        call('read', { path: file, limit: 1 }),
        call('edit', { path: file, old_string: 'mark', new_string: 'mark+' }),
      ],
      'a subagent': [call('subagent', { prompt: 'Child task' })],
    }
    // The last reply never ends, so that the run is still there to be killed.
    const isHeld = moment !== 'closing' && moment !== 'compaction'
    steps = isHeld ? [...(work[moment as keyof typeof work] ?? []), { hold: never }] : []
    const before = logsIn(home)
    const task = moment === 'compaction' ? '/compact' : `Round ${round}.`
    const child = spawn(process.execPath, [BRIDLE_BIN, 'run', '--json', '--resume', id!, task], { env, cwd })
    const delay = roll(longest)
    const kill = () => void setTimeout(delay).then(() => child.kill('SIGKILL'))
    const printed: SessionEvent[] = []
    onLines(child.stdout, (line) => {
      if (!line.endsWith('}') || line.length > 30_000) return
      const { session: _, ...event } = JSON.parse(line)
      printed.push(event)
      if ([event.type, `${event.type} ${event.data.name}`].includes(trigger)) kill()
    })
    if (!trigger) kill()
    const [, signal] = await once(child, 'close')
    if (isHeld) expect(signal, where).toBe('SIGKILL')
    if (signal) hits.set(moment, (hits.get(moment) ?? 0) + 1)
    if (IS_LINUX) await expect.poll(() => processesOf(scratch), { ...soon, message: where }).toEqual([])

    steps = []
    const next = await testHarness({ scratch, env: { DEEPSEEK_BASE_URL: server.url } })
    const after = logsIn(home)
    for (const [each, log] of before) expect(after.get(each)!.slice(0, log.length), where).toEqual(log)
    // A request is sent only once all before it is stored.
    const answered = printed.findLastIndex(({ type }) => type === 'assistant/message')
    const asked = printed.slice(0, answered + 1).findLastIndex(({ type }) => type === 'step/start')
    for (const event of printed.slice(0, asked + 1)) expect(after.get(id!)![event.seq], where).toEqual(event)
    if (read('ran.txt').includes(`run${round}x`))
      expect(
        after
          .get(id!)!
          .slice(before.get(id!)!.length)
          .map(({ type }) => type),
        where,
      ).toContain('tool/start')

    for (const name of FILES) expect(read(name).replace(/^mark\+*\n/, '') === BODY, `${where}: ${name}`).toBe(true)
    expect(readdirSync(cwd).sort(), where).toEqual(['link.txt', 'linked.txt', 'plain.txt', 'ran.txt'])
    for (const each of after.keys()) {
      if (each !== id && before.has(each)) continue
      const agent = await next.ctx.agents.resume(each)
      expect(await ask(agent, 'Carry on.'), where).toEqual({ outcome: 'completed' })
    }
    expect(server.violations, where).toEqual([])
    await next.dispose()
  }
}

test(`after each of ${KILLS} kills, nothing is lost or left, and every session goes on`, patience, async () => {
  const hits = new Map<string, number>()
  let next = 0
  async function lane() {
    for (let first; (first = next++ * KILLS_IN_A_HOME) < KILLS;)
      await killsInOneHome(first, Math.min(KILLS_IN_A_HOME, KILLS - first), hits)
  }
  await Promise.all([lane(), lane()])
  // A compaction or a closing may be over before its kill comes.
  if (IS_LONG) console.log('Killed in:', hits)
  expect(hits.size).toBeGreaterThanOrEqual(amount(5, MOMENTS.length))
})
