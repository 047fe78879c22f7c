import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { expect, type Browser, type Page } from '@playwright/test'
import { scratchEnv, writeFiles, type Scratch } from '../support/scratch.ts'
import { call, startScriptedModel } from '../support/scripted-model.ts'
import { button, conversation, send, startAgent } from '../support/window.ts'

type Env = Record<string, string | undefined>

/** Through the shell on Windows, where commands are `.cmd` files. */
export function start(command: string[], env: Env, cwd: string): ChildProcessWithoutNullStreams {
  if (process.platform !== 'win32') return spawn(command[0]!, command.slice(1), { env, cwd })
  const line = command.map((word, index) => (index === 0 && !word.includes(' ') ? word : `"${word}"`)).join(' ')
  return spawn(line, { env, cwd, shell: true })
}

export async function succeed(command: string[], env: Env, cwd: string): Promise<string> {
  const child = start(command, env, cwd)
  child.stdin.end()
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)])
  expect(code, `${command.join(' ')}\n${stdout}${stderr}`).toBe(0)
  return stdout
}

export async function firstMatch(output: NodeJS.ReadableStream, pattern: RegExp): Promise<string> {
  for await (const line of createInterface(output)) {
    const found = pattern.exec(line)?.[0]
    if (found) return found
  }
  throw new Error(`It ended before it printed ${pattern}.`)
}

export async function endTree(child: ChildProcessWithoutNullStreams): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  if (process.platform === 'win32') spawn('taskkill', ['/pid', `${child.pid}`, '/t', '/f'])
  else child.kill()
  await once(child, 'exit')
}

/** A fix that goes through each part which lies outside the bundle: SQLite, the launcher, ripgrep, a PTY and a worker. */
export async function fixesATest(bridle: string[], scratch: Scratch, extra: Env): Promise<void> {
  const outside = path.join(scratch.user, 'outside')
  writeFiles(scratch.cwd, {
    'add.mjs': 'export const add = (a, b) => a - b\n',
    'test.mjs': "import { add } from './add.mjs'\nconsole.log('sum', add(40, 2))\n",
    'escape.cjs': `try { require('fs').writeFileSync(${JSON.stringify(outside)}, '') } catch { console.log('refused') }`,
  })
  const steps = [
    [call('bash', { command: 'node test.mjs' }), 'sum 38'],
    [call('grep', { pattern: 'a - b' }), 'add.mjs'],
    [call('read', { path: 'add.mjs' }), 'a - b'],
    [call('edit', { path: 'add.mjs', old_string: 'a - b', new_string: 'a + b' }), 'add.mjs'],
    [call('bash', { command: 'node test.mjs' }), 'sum 42'],
    [call('bash', { command: 'node escape.cjs' }), 'refused'],
    [call('terminal', { command: 'node -p "process.stdout.isTTY + 76"', wait: 20 }), '77'],
    [call('workflow', { script: 'return 6 * 111' }), '666'],
  ] as const
  const model = await startScriptedModel([...steps.map(([reply]) => reply), { text: 'Fixed.' }])
  const env = { ...scratchEnv(scratch, model.url), ...extra }
  const answer = await succeed([...bridle, 'run', 'Fix add'], env, scratch.cwd).finally(() => model.close())

  expect(answer.trim()).toBe('Fixed.')
  const results = model.requests.at(-1)!.messages.filter(({ role }) => role === 'tool')
  expect(results.map(({ content }) => content)).toEqual(steps.map(([, result]) => expect.stringContaining(result)))
  expect(readFileSync(path.join(scratch.cwd, 'add.mjs'), 'utf8')).toContain('a + b')
  expect(existsSync(outside)).toBe(false)
  expect(await succeed([...bridle, 'sessions', 'export', 'last'], env, scratch.cwd)).toContain('sum 42')
}

export const PROMPT_SCRIPT = [
  call('bash', { command: 'node -p "6 * 7"' }),
  call('write', { path: 'note.txt', content: 'written\n' }),
  { text: 'It **works**.' },
]

/** The changes come from the checkpoint worker. */
export async function takesAPrompt(page: Page): Promise<void> {
  await send(page, 'Try it')
  await expect(conversation(page).getByText('It works.')).toBeVisible()
  await expect(button(page, 'Changes 1')).toBeVisible()
}

export async function servesTheWindow(bridle: string[], scratch: Scratch, extra: Env, browser: Browser): Promise<void> {
  const model = await startScriptedModel(PROMPT_SCRIPT)
  const server = start([...bridle, 'web', scratch.cwd], { ...scratchEnv(scratch, model.url), ...extra }, scratch.root)
  try {
    const page = await browser.newPage()
    await page.goto(await firstMatch(server.stdout, /http:\S+/))
    await startAgent(page)
    await takesAPrompt(page)
    expect(model.requests[1]!.messages.at(-1)!.content).toContain('42')
  } finally {
    await endTree(server)
    model.close()
  }
}
