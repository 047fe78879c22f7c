// Many agents at once in the built `bridle web`, each watched by a client. See docs/agents.md.
import assert from 'node:assert/strict'
import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { connect, type Client } from '#api/client'
import { socketAddress } from '#api/web-address'
import { endProcess, startWeb } from '#testing/launch'
import { makeScratch, scratchEnv, writeFiles } from '#testing/scratch'
import { startScriptedModel, type ScriptedReply, type WireRequest } from '#testing/scripted-model'

const { values } = parseArgs({
  options: {
    agents: { type: 'string', default: '100' },
    steps: { type: 'string', default: '20' },
    'reply-ms': { type: 'string', default: '1000' },
  },
})
const [agents, steps, replyMs] = [values.agents, values.steps, values['reply-ms']].map(Number) as [
  number,
  number,
  number,
]

const SOURCE = Array.from(
  { length: 150 },
  (_, line) => `export const value${line} = compute(${line}, 'a line of code')`,
)
const fileOf = (agent: number) => `src/module-${agent}.js`

/** Each agent reads, searches, edits and runs a command, over and over, on a file of its own. */
function reply({ messages }: WireRequest): ScriptedReply {
  const file = messages.find(({ content }) => content.startsWith('src/'))!.content
  const step = messages.filter(({ role }) => role === 'assistant').length
  const calls = [
    { tool: 'read', args: { path: file } },
    { tool: 'grep', args: { pattern: `value${step} `, path: file } },
    { tool: 'edit', args: { path: file, old_string: `compute(${step},`, new_string: `changed(${step},` } },
    { tool: 'bash', args: { command: `grep -c changed ${file}` } },
  ]
  return {
    reasoning: 'Thinking about what to do next. '.repeat(10),
    text: 'Here is what I found, and what I will try. '.repeat(5),
    piece: 4,
    hold: sleep(replyMs * 2 * Math.random()),
    calls: step < steps - 1 ? [calls[step % calls.length]!] : undefined,
  }
}

async function connectTo(address: string): Promise<Client> {
  const { url, secret } = socketAddress(address)
  const socket = new WebSocket(url, secret)
  await once(socket, 'open')
  return connect({
    send: (text) => socket.send(text),
    onMessage: (listener) => (socket.onmessage = (event) => listener(event.data as string)),
  })
}

/** Resolves when the turn ends, after checking that every step and call of it succeeded. */
async function runAgent(client: Client, cwd: string, index: number): Promise<void> {
  const { id } = await client.call('sessions.create', { cwd })
  const ended = Promise.withResolvers<string>()
  let succeeded = 0
  client.subscribe(
    'sessions.watch',
    { id },
    ({ events }) => {
      for (const { type, data } of events) {
        if (type === 'tool/result' && data.message.errorCode) ended.reject(new Error(JSON.stringify(data.message)))
        else if (type === 'tool/result') succeeded++
        else if (type === 'turn/end') ended.resolve(data.error?.message ?? data.outcome)
      }
    },
    ended.reject,
  )
  await client.call('agents.send', { id, text: fileOf(index) })
  assert.equal(await ended.promise, 'completed')
  assert.equal(succeeded, steps - 1)
}

async function takeFigures(host: ChildProcess, file: string): Promise<Record<string, number>> {
  rmSync(file, { force: true })
  host.kill('SIGUSR2')
  while (!existsSync(file)) await sleep(10)
  return JSON.parse(readFileSync(file, 'utf8')) as Record<string, number>
}

/** Proportional memory of a process and all below it: sandboxes, shells and searches. Linux only. */
function treeMb(pid: string): number {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024
    const below = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []
    return below.reduce((sum, child) => sum + treeMb(child), own)
  } catch {
    return 0
  }
}

const scratch = makeScratch()
const indexes = Array.from({ length: agents }, (_, index) => index)
writeFiles(scratch.cwd, Object.fromEntries(indexes.map((index) => [fileOf(index), SOURCE.join('\n')])))
const model = await startScriptedModel((request) => {
  model.requests.length = 0
  return reply(request)
})
const figuresFile = path.join(scratch.root, 'figures.json')
const { child, url } = await startWeb([], {
  ...scratchEnv(scratch, model.url),
  NODE_OPTIONS: `--import ${import.meta.resolve('./probe.mjs')}`,
  BRIDLE_BENCH_FIGURES: figuresFile,
})
let treePeakMb = 0
const sampler = setInterval(() => (treePeakMb = Math.max(treePeakMb, treeMb(String(child.pid)))), 2000)
try {
  const client = await connectTo(url)
  client.subscribe('sessions.changes', {}, () => {}, assert.ifError)
  await takeFigures(child, figuresFile)
  const start = performance.now()
  await Promise.all(indexes.map((index) => runAgent(client, scratch.cwd, index)))
  const figures = { wallMs: performance.now() - start, ...(await takeFigures(child, figuresFile)), treePeakMb }
  const rounded = Object.entries(figures).map(([name, value]) => [name, Math.round(value)])
  console.log(JSON.stringify({ agents, steps, replyMs, ...Object.fromEntries(rounded) }))
} finally {
  clearInterval(sampler)
  await endProcess(child, 'SIGTERM')
  model.close()
  scratch.remove()
}
