/** The real Claude Code and Codex as subagents. The first test runs this file again, where there is loopback alone. */
import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { expect, test, vi } from 'vitest'
import { conversation } from '#api/conversation'
import { userMessage } from '#core/llm/messages'
import { answerApprovals } from '#testing/answering'
import { eventsOf, testHarness, testScratch } from '#testing/harness'
import { ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { testServer } from '#testing/strict/server'
import { messages, responses, type Say } from './wires.ts'

const run = promisify(execFile)
const MINUTES = 60_000
const KEY = 'sk-dummy-0123456789abcdef'
const FOLDER = path.join(ROOT, 'node_modules/.cache/other-agents')
const PACKAGES = { '@agentclientprotocol/claude-agent-acp': '0.117.1', '@agentclientprotocol/codex-acp': '2.14.1' }
const isCutOff = process.env.LOOPBACK_ALONE === '1' && Object.keys(os.networkInterfaces()).join() === 'lo'

test.runIf(process.platform === 'linux' && !process.env.LOOPBACK_ALONE)(
  'Claude Code and Codex work as subagents',
  async () => {
    writeFiles(FOLDER, { 'package.json': JSON.stringify({ dependencies: PACKAGES }) })
    await run('npm', ['install', '--ignore-scripts', '--no-audit'], { cwd: FOLDER })
    const PATH = `${FOLDER}/node_modules/.bin:${path.dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`
    const env = { PATH, HOME: testScratch().user, LOOPBACK_ALONE: '1', NO_COLOR: '1' }
    const loopbackOnly = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']
    const vitest = ['node_modules/.bin/vitest', 'run', '--mode', 'optin', import.meta.filename]
    const { stdout } = await run('unshare', [...loopbackOnly, ...vitest], { cwd: ROOT, env })
    expect(stdout).toContain('2 passed')
  },
  15 * MINUTES,
)

const AGENTS = [
  {
    id: 'claude-code',
    wire: messages,
    shell: (command: string) => ({ name: 'Bash', args: { command } }),
    env: (url: string) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
  },
  {
    id: 'codex',
    wire: responses,
    shell: (cmd: string) => ({
      name: 'exec_command',
      args: { cmd, sandbox_permissions: 'require_escalated', justification: 'To count.' },
    }),
    env: () => ({ OPENAI_API_KEY: KEY }),
  },
]

test.runIf(isCutOff).each(AGENTS)(
  '$id asks, works, goes on in a later turn and is stopped',
  async ({ id, wire, shell, env }) => {
    const step = (name: string, command: string): Say => ({
      reasoning: 'A command can count.',
      text: 'I will count.',
      calls: [{ id: name, ...shell(command) }],
    })
    function answer(request: string): Say {
      if (!JSON.parse(request).tools?.length) return { text: 'Marbles' }
      if (request.includes('Now wait.')) return step('call_wait', 'echo $$ > pid; sleep 600')
      if (request.includes('Note it.')) {
        const calls = [
          { id: 'call_note', name: 'Write', args: { file_path: path.join(cwd, 'note.txt'), content: '42\n' } },
        ]
        return { text: 'Noted.', calls: request.includes('call_note') ? [] : calls }
      }
      if (request.includes('Look again.')) {
        return request.includes('Use your head.') ? { text: 'I will.' } : step('call_again', 'touch refused-again.txt')
      }
      if (request.includes('How many was that?'))
        return { text: request.includes('call_good') ? 'Still 42.' : 'I forget.' }
      if (!request.includes('call_good')) return step('call_good', 'echo marbles-$((6 * 7)) | tee count.txt')
      return request.includes('call_bad') ? { text: 'There are 42 marbles.' } : step('call_bad', 'touch refused.txt')
    }
    const url = await testServer((request, response) => {
      void text(request).then((body) => {
        if (!/\/(messages|responses)(\?|$)/.test(request.url!)) return response.writeHead(404).end()
        return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(wire(answer(body)))
      })
    })
    const homeFiles = { 'settings.yaml': `agents: { ${id}: { enabled: true } }` }
    const { ctx, cwd, scratch, newAgent } = await testHarness({ profile: 'web', env: env(url), homeFiles })
    writeFiles(scratch.user, {
      '.codex/config.toml': `model = "scripted"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\nbase_url = "${url}"\nenv_key = "OPENAI_API_KEY"\n`,
    })
    const asked = answerApprovals(ctx, ({ title }) =>
      title.includes('refused')
        ? { allow: false, comment: title.includes('again') ? 'Use your head.' : '' }
        : { allow: 'once' },
    )
    const parent = await newAgent()

    const started = await ctx.subagents.start(parent, { prompt: 'Count the marbles.', provider: id, continuable: true })
    const child = ctx.agents.get(started.id)!
    const result = await started.result
    expect(result).toMatchObject({ outcome: 'completed', text: expect.stringContaining('There are 42 marbles.') })
    expect(asked.map(({ tool }) => tool)).toEqual([id, `${id}:execute`, `${id}:execute`])
    expect([readFileSync(path.join(cwd, 'count.txt'), 'utf8'), existsSync(path.join(cwd, 'refused.txt'))]).toEqual([
      'marbles-42\n',
      false,
    ])
    expect(
      child.session.project(conversation()).items.filter((item) => item.kind === 'tool' && item.card === 'terminal'),
    ).toMatchObject([
      { state: 'done', result: { content: [{ text: expect.stringContaining('marbles-42') }] } },
      { state: 'failed', title: expect.stringContaining('touch refused.txt') },
    ])
    expect(JSON.stringify(eventsOf(parent, 'files/changed'))).toContain('count.txt')
    expect(child.session.summary.tokens).toBeGreaterThan(0)

    child.followup(userMessage('How many was that?'))
    await child.idle()
    expect(JSON.stringify(child.session.history.at(-1))).toContain('Still 42.')

    child.followup(userMessage('Look again.'))
    expect(await child.idle()).toEqual({ outcome: 'completed' })
    expect(JSON.stringify(child.session.history.at(-1))).toContain('I will.')

    // Codex edits the project without asking.
    if (id === 'claude-code') {
      child.followup(userMessage('Note it.'))
      await child.idle()
      expect(asked.at(-1)).toMatchObject({ tool: 'claude-code:edit', card: 'diff', input: { new_string: '42\n' } })
      expect(eventsOf(child, 'tool/result').at(-2)!.view).toMatchObject({ card: 'diff', added: 1 })
    }

    child.followup(userMessage('Now wait.'))
    const pid = await vi.waitUntil(
      () => existsSync(path.join(cwd, 'pid')) && Number(readFileSync(path.join(cwd, 'pid'), 'utf8')),
      2 * MINUTES,
    )
    expect(process.kill(pid, 0)).toBe(true)
    parent.cancel()
    expect(await child.idle()).toEqual({ outcome: 'cancelled' })
    expect(() => process.kill(pid, 0)).toThrow('ESRCH')
  },
  5 * MINUTES,
)
