/**
 * `record.ts AGENT PROGRAM ROOT` has another agent hold a short conversation with a scripted model, and leave its logs
 * in ROOT/home. Start it in a network namespace of its own: it refuses to run where there is more than loopback.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync } from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { writeFiles } from '../support/scratch.ts'
import { chatCompletions, messages, responses, type Say } from './wires.ts'

type Call = Omit<NonNullable<Say['calls']>[number], 'id'>

interface OtherAgent {
  wire: (say: Say) => string
  shell(command: string): Call
  /** Made one a step, after the commands. */
  extras: Call[]
  files?: Record<string, string>
  env?: Record<string, string>
  runs: string[][]
}

const [name, program, root] = process.argv.slice(2) as [string, string, string]
if (Object.keys(os.networkInterfaces()).join() !== 'lo') throw new Error('This network has more than loopback.')

const [FIRST, SECOND, CHILD] = ['Count the marbles.', 'Now count the buttons.', 'Look under the sofa.']
const KEY = 'sk-dummy-0123456789abcdef'
const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const [home, cwd] = [path.join(root, 'home'), path.join(root, 'project')]
const picture = path.join(cwd, 'dot.png')

function answer(request: string, { shell, extras }: OtherAgent): Say {
  if (!JSON.parse(request).tools?.length) return { text: 'Marbles, in short.' }
  if (request.includes(SECOND)) return { text: 'There are nine buttons.' }
  if (!request.includes(FIRST)) return { text: 'One marble was there.' }
  if (!request.includes('call_good')) {
    const calls = [
      { id: 'call_good', ...shell('echo marbles-$((6 * 7))') },
      { id: 'call_bad', ...shell('exit 3') },
    ]
    return { reasoning: 'A command can count.', text: 'I will count them.', calls }
  }
  const next = extras.findIndex((_, index) => !request.includes(`call_extra${index}`))
  if (next < 0) return { text: 'There are 42 marbles.' }
  return { text: 'One more look.', calls: [{ id: `call_extra${next}`, ...extras[next]! }] }
}

const server = http.createServer((request, response) => {
  void text(request).then((body) => {
    if (!/\/(completions|messages|responses)(\?|$)/.test(request.url!)) return response.writeHead(404).end()
    return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(agent.wire(answer(body, agent)))
  })
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

const piProvider = { baseUrl: url, api: 'openai-completions', apiKey: KEY }
const piFlags = ['--offline', '--model', 'local/scripted', '-p']
const claudeFlags = ['--allowedTools', 'Bash,Read,Write,Agent', '--permission-mode', 'default', '-p']
const codexFlags = ['exec', '--skip-git-repo-check']

const AGENTS: Record<string, OtherAgent> = {
  dsh: {
    wire: chatCompletions,
    shell: (command) => ({ name: 'bash', args: { command, description: 'Count' } }),
    extras: [{ name: 'subagent', args: { description: 'Sofa', prompt: CHILD, run_in_background: false } }],
    env: { DEEPSEEK_BASE_URL: url, DEEPSEEK_API_KEY: KEY, DSH_TELEMETRY_DISABLED: '1' },
    runs: [['--profile', 'headless', FIRST]],
  },
  pi: {
    wire: chatCompletions,
    shell: (command) => ({ name: 'bash', args: { command } }),
    extras: [{ name: 'read', args: { path: picture } }],
    files: {
      '.pi/agent/models.json': JSON.stringify({
        providers: { local: { ...piProvider, models: [{ id: 'scripted', input: ['text', 'image'] }] } },
      }),
    },
    runs: [
      [...piFlags, FIRST],
      ['-c', ...piFlags, SECOND],
    ],
  },
  'claude-code': {
    wire: messages,
    shell: (command) => ({ name: 'Bash', args: { command } }),
    extras: [
      { name: 'Read', args: { file_path: picture } },
      { name: 'Write', args: { file_path: path.join(cwd, 'count.txt'), content: '42\n' } },
      { name: 'Agent', args: { description: 'Sofa', prompt: CHILD, run_in_background: false } },
    ],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    runs: [
      [...claudeFlags, FIRST],
      ['-c', ...claudeFlags, '/compact'],
      ['-c', ...claudeFlags, SECOND],
    ],
  },
  codex: {
    wire: responses,
    shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
    extras: [
      { name: 'view_image', args: { path: picture } },
      { name: 'spawn_agent', namespace: 'multi_agent_v1', args: { message: CHILD } },
      { name: 'exec_command', args: { cmd: 'sleep 2' } },
    ],
    files: {
      '.codex/config.toml': `model = "scripted"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\nbase_url = "${url}"\nenv_key = "LOCAL_KEY"\n`,
    },
    env: { LOCAL_KEY: KEY },
    runs: [
      [...codexFlags, FIRST],
      [...codexFlags, '-c', 'model_auto_compact_token_limit=110', 'resume', '--last', SECOND],
    ],
  },
}
const agent = AGENTS[name]!

writeFiles(home, { '.keep': '', ...agent.files })
writeFiles(cwd, { 'dot.png': Buffer.from(DOT, 'base64') })
const env = { PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, PWD: cwd, ...agent.env }
for (const args of agent.runs) {
  const run = spawn(program, args, { cwd, env, stdio: ['ignore', 'inherit', 'inherit'], timeout: 90_000 })
  const [code] = await once(run, 'exit')
  if (code !== 0) throw new Error(`${name} ${args.join(' ')} ended with ${code}.`)
}
if (name === 'dsh') await exportFromDsh()
server.close().closeAllConnections()

/** What the download button of DSH's window gives. */
async function exportFromDsh() {
  const web = spawn(program, ['--profile', 'web', '--no-open', '--port', '0'], { cwd, env, timeout: 90_000 })
  for await (const line of createInterface(web.stdout)) {
    const origin = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0]
    if (!origin) continue
    const id = path.basename(globSync('.dsh/sessions/*/session-*', { cwd: home })[0]!)
    const response = await fetch(`${origin}/api/session.export?sessionId=${id}&includeDescendants=true`)
    writeFiles(home, { 'export.zip': await response.bytes() })
    break
  }
  web.kill()
}
