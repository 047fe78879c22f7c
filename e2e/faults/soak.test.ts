import { existsSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { cliWorld } from '#testing/cli'
import { mcpJson, odd } from '#testing/mcp'
import { writeFiles } from '#testing/scratch'
import { call, type WireRequest } from '#testing/scripted-model'
import { amount, dice, host, IS_LINUX, IS_LONG, join, patience, processesOf, soon } from './support.ts'

const MINUTES = Number(process.env.FAULTS_MINUTES ?? 60)
const STEPS = [
  () => call('write', { path: `notes/${crypto.randomUUID()}`, content: 'x'.repeat(5000) }),
  () => call('bash', { command: 'rm -r notes; seq 20000' }),
  () => call('bash', { command: 'sleep 600', background: true }),
  () => call('terminal', { command: 'cat', wait: 0 }),
  () => call('mcp__odd__pid'),
  () => call('subagent', { prompt: 'Child task' }),
]

function script({ messages }: WireRequest) {
  const isChild = messages.some(({ role, content }) => role === 'user' && content.includes('Child task'))
  const step = isChild ? undefined : STEPS[messages.filter(({ role }) => role === 'tool').length]
  return { text: 'Words. '.repeat(500), piece: 20, ...step?.() }
}

test.runIf(IS_LINUX)(
  'as agents, terminals, MCP servers and clients come and go, the host levels off',
  patience,
  async () => {
    const roll = dice()
    const { scratch, env, cwd, model } = await cliWorld(script)
    writeFiles(scratch.home, { 'mcp.json': mcpJson({ odd: odd() }) })
    const GAUGE = path.join(scratch.root, 'gauge.json')
    const NODE_OPTIONS = `--expose-gc --import ${new URL('gauge.mjs', import.meta.url).href}`
    const { child, url } = await host({ ...env, GAUGE, NODE_OPTIONS, SHELL: '/bin/sh' })

    async function cycle() {
      const { client, socket } = await join(url)
      const { id } = await client.call('sessions.create', { cwd })
      const failures: unknown[] = []
      client.subscribe('requests.watch', {}, () => {}, expect.unreachable)
      client.subscribe(
        'sessions.watch',
        { id },
        ({ events }) => {
          for (const { type, data } of events)
            if (type === 'tool/result' && data.message.errorCode) failures.push(data.message)
        },
        expect.unreachable,
      )
      await client.call('agents.send', { id, text: 'Go.' })
      await expect.poll(async () => (await client.call('sessions.get', { id })).status, soon).toBe('completed')
      const terminal = await client.call('terminals.open', { cwd })
      client.subscribe('terminals.output', terminal, () => {}, expect.unreachable)
      await client.call('terminals.write', { id: terminal.id, text: 'seq 5000; sleep 600\n' })
      await client.call('mcp.restart', { cwd, name: 'odd' })
      await client.call('sessions.search', { text: 'words' })
      await client.call('terminals.close', terminal)
      await client.call(roll(2) ? 'agents.close' : 'sessions.delete', { id })
      expect(failures).toEqual([])
      socket.terminate()
      model.requests.length = 0
    }

    async function measure(): Promise<Record<string, number>> {
      rmSync(GAUGE, { force: true })
      child.kill('SIGUSR2')
      await expect.poll(() => existsSync(GAUGE), soon).toBe(true)
      return { ...JSON.parse(readFileSync(GAUGE, 'utf8')), processes: processesOf(scratch).length }
    }

    const samples: Record<string, number>[] = []
    for (const end = Date.now() + amount(0, MINUTES * 60_000); samples.length < 6 || Date.now() < end;) {
      await cycle()
      samples.push(await measure())
      if (IS_LONG && samples.length % 25 === 1) console.log(samples.length, JSON.stringify(samples.at(-1)))
    }
    // The first third warms up. Something still closing may raise a sample, but only a leak raises the least of many.
    const third = Math.floor(samples.length / 3)
    const least = (name: string, part: typeof samples) => Math.min(...part.map((sample) => sample[name]!))
    const slack = {
      heapKb: 3000,
      rssKb: 60_000,
      handles: amount(4, 1),
      files: amount(8, 2),
      threads: 1,
      processes: amount(4, 0),
    }
    for (const [name, allowed] of Object.entries(slack)) {
      const [middle, last] = [least(name, samples.slice(third, -third)), least(name, samples.slice(-third))]
      if (IS_LONG) console.log(`${name}: ${middle}, then ${last}, in ${samples.length} cycles`)
      expect.soft(last - middle, name).toBeLessThanOrEqual(allowed)
    }
    child.kill('SIGKILL')
    await expect.poll(() => processesOf(scratch), soon).toEqual([])
  },
)
