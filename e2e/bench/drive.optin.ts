import { spawn } from 'node:child_process'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { onTestFinished, test } from 'vitest'
import { RemoteHarness } from '#hosts/remote/remote-harness'
import { cliWorld } from '#testing/cli'
import { endProcess, startBridle } from '#testing/launch'
import { BRIDLE_BIN } from '#testing/programs'
import { startRemoteMachine } from '#testing/sshd'
import { Bridle } from '../../harness/sdk/typescript/index.ts'

const reply = () => ({ text: 'word '.repeat(200), piece: 20 })

async function time<T>(label: string, work: () => Promise<T>, times = 1): Promise<T> {
  const start = performance.now()
  let result!: T
  for (let round = 0; round < times; round++) result = await work()
  process.stdout.write(`${label}: ${((performance.now() - start) / times).toFixed(2)} ms\n`)
  return result
}

test.for([100, 1000])('rpc, acp and chat, with %i turns', { timeout: 600_000 }, async (turns) => {
  const { env, cwd } = await cliWorld(reply)
  // Fills the compile cache, and makes the database.
  await startBridle(['run', 'Go'], env, cwd).done
  const bridle = new Bridle({ command: [process.execPath, BRIDLE_BIN], env })
  const { id } = await time('rpc: start and a session', () => bridle.call('sessions.create', { cwd }))
  await time('rpc: a call', () => bridle.call('host.info', {}), 2000)
  await time(`rpc: a turn, of ${turns}`, () => bridle.run(id, 'Go'), turns)
  await bridle.close()

  const child = spawn(process.execPath, [BRIDLE_BIN, 'acp'], { env })
  onTestFinished(() => endProcess(child, 'SIGTERM'))
  const client = acp.client().onNotification('session/update', () => {})
  const { agent } = client.connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)))
  const { sessionId } = await time('acp: start and a session', async () => {
    await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION })
    return agent.request('session/new', { cwd, mcpServers: [] })
  })
  await time(
    'acp: a turn, of 100',
    () => agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go' }] }),
    100,
  )
  await time(`acp: load ${turns} turns`, () => agent.request('session/load', { sessionId: id, cwd, mcpServers: [] }))

  const chat = startBridle(['chat'], env, cwd)
  chat.child.stdin.end('Go\n')
  await time('chat: start, a turn and exit', () => chat.done)
})

test('ssh', async () => {
  const machine = await startRemoteMachine((await cliWorld([])).model.url)
  onTestFinished(() => machine.close())
  const remote = new RemoteHarness('devbox', { PATH: machine.PATH })
  await time('ssh: connect and start the harness', () => remote.prepare())
  await time('ssh: reconnect', () => remote.prepare(), 5)
})
