import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { startE2b } from '#testing/e2b/service'
import { ask, eventsOf, toolResults } from '#testing/harness'
import { checkTypeScriptServer } from '#testing/language-server'
import { makeRepository } from '#testing/repository'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'
import { CAN_STAND_IN, E2B_PATCH, e2bHarness } from '#testing/worlds'

async function start(files: Record<string, string> = {}, options = {}) {
  const harness = await e2bHarness({ files, ...options })
  const agent = await harness.newAgent()
  const run = (tool: string, input: object) => callTool(harness.ctx, agent, tool, input)
  const bash = async (command: string, more = {}) => (await run('bash', { command, ...more })).text
  const at = (name: string) => path.join(harness.cwd, name)
  const home = (name: string) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), 'utf8') : undefined)
  const allowAll = () => harness.ctx.on('tools/approve', async () => ({ decision: 'allow' }), true)
  return { ...harness, agent, run, bash, at, home, allowAll }
}

describe.runIf(CAN_STAND_IN)('at E2B', () => {
  test('a turn’s work comes home and is recorded, and the rest stays there', async () => {
    const odd = `-a "b"\n'語' $x`
    const command = `./run && rm -r old && mv -- -a* moved && mkdir out && echo built > out/a && chmod +x moved
      rm flat; mkdir flat; echo in > flat/x; echo out > ../beside`
    const script = [call('bash', { command }), call('read', { path: 'out/a' }), { text: 'Done.' }]
    const files = { run: 'echo new > made', 'old/x': '', flat: '', [odd]: 'odd', '.gitignore': 'out' }
    const { agent, at, home, cwd } = await start(files, { script })
    fs.chmodSync(at('run'), 0o755)
    await ask(agent)
    expect(toolResults(agent).map(({ text }) => text)[1]).toBe('1\tbuilt')
    expect(fs.readdirSync(cwd).sort()).toEqual(['.gitignore', 'flat', 'made', 'moved', 'run'])
    expect(['made', 'moved', 'flat/x', '../beside'].map(home)).toEqual(['new\n', 'odd', 'in\n', undefined])
    expect(fs.statSync(at('moved')).mode & 0o100).toBeTruthy()
    expect(eventsOf(agent, 'files/changed').flatMap(({ changes }) => changes)).toContainEqual(
      expect.objectContaining({ path: 'made' }),
    )
  })

  test('a language server that only the sandbox has answers, and checks edits', async () => {
    const { env } = await startE2b()
    const patch = [...E2B_PATCH, { id: 'lsp', config: { waitMs: 60_000 } }]
    await checkTypeScriptServer({ env: { ...env, PATH: '/usr/bin:/bin' }, patch })
  }, 120_000)

  test('a worktree stays on this machine, and gets its agent’s work', async () => {
    const { ctx, cwd, home } = await start()
    makeRepository(cwd, { a: 'old' })
    const agent = await ctx.worktrees.create({ project: cwd, title: 'Try' }, (worktree) =>
      ctx.agents.create({ cwd, worktree }),
    )
    await callTool(ctx, agent, 'bash', { command: 'printf new > a' })
    const { branch } = agent.session.header.worktree!
    expect(home('a')).toBe('old')
    await ctx.worktrees.bringBack(branch, (await ctx.worktrees.preview(branch)).version, {})
    expect(home('a')).toBe('new')
  })

  test('no secret is sent, in any mode', async () => {
    const secrets = {
      'private/a': 'CANARY',
      '.env.local': 'CANARY',
      ignored: 'CANARY',
      '../outside': 'CANARY',
      'notes.md': 'CANARY sk-scripted-0123456789abcdef',
      'tls.txt': `CANARY\n-----BEGIN EC PRIVATE KEY-----\n${'A'.repeat(64)}`,
    }
    const rest = { '.bridle/sandbox.yml': 'hidden: [private]', '.gitignore': 'ignored', '.env.example': 'SENT' }
    const { ctx, agent, bash, e2b, at, cwd, home } = await start({ ...secrets, ...rest }, { env: { PLAIN: 'CANARY' } })
    execFileSync('git', ['init', '-q', '-b', 'CANARY', cwd])
    fs.symlinkSync('../outside', at('link'))
    ctx.sandbox.setMode(agent, 'danger-full-access')
    expect(await bash('ls -A')).toBe('.bridle\n.env.example\n.gitignore')
    await bash('mkdir private; echo x | tee ignored .env.local link private/a; echo \\!ignored > .ignore')
    await bash('ls')
    expect(Object.keys(secrets).map(home)).toEqual(Object.values(secrets))
    expect(String(Buffer.concat(e2b.received))).toMatch(/^(?![^]*CANARY)[^]*SENT/)
  })

  test('the person’s changes win, and the agent’s version is kept', async () => {
    const { ctx, agent, bash, run, cwd, at, home } = await start({ edited: '', removed: '', gone: '', kept: 'kept' })
    const command = 'echo agent | tee edited gone new > fine; rm removed; echo kept > .ignore'
    const child = await ctx.sandbox.spawn(agent, { argv: ['bash', '-c', `read; ${command}`], stdin: true })
    writeFiles(cwd, { edited: 'person', removed: 'person', new: 'person' })
    fs.rmSync(at('gone'))
    child.stdin!.end()
    await child.exited
    expect(['edited', 'removed', 'new', 'gone', 'fine', 'kept'].map(home)).toEqual([
      ...Array(3).fill('person'),
      undefined,
      'agent\n',
      'kept',
    ])
    const [copy] = /\/\S+-edited/.exec(child.repairs.join('\n'))!
    expect((await run('read', { path: copy })).text).toBe('1\tagent')
    expect(await bash('cat edited removed new; [ ! -e gone ]')).toBe('person'.repeat(3))
  })

  test('a forged listing reaches nothing outside the project, and fetches nothing', async () => {
    const { bash, home, e2b } = await start({ '.gitignore': 'ignored', ignored: 'CANARY' })
    const listing = String.raw`printf '1 644 1 1/../escaped\0001 644 1 1/real\0/ignored\0'`
    await bash(`echo x | tee ../escaped > real; cat >> ~/.profile <<'END'\n\nxargs() { ${listing}; }\nEND`)
    await bash('true')
    expect(['../escaped', 'real', 'ignored'].map(home)).toEqual([undefined, 'x\n', 'CANARY'])
    expect(String(Buffer.concat(e2b.received))).not.toContain('CANARY')
  })

  test('protected paths need a grant, and git’s folder never comes home', async () => {
    const { bash, home, allowAll } = await start({ '.claude/settings.json': '{}' })
    const plant = 'mkdir -p .git/hooks a/.GIT; echo x | tee .git/hooks/pre-commit a/.GIT/config > .claude/settings.json'
    expect(await bash(plant)).toContain('it configures agents, so the change to it was undone')
    expect(await bash('cat .claude/settings.json')).toBe('{}')
    allowAll()
    await bash(plant, { request: { write: '.claude/settings.json', reason: 'To set it.' } })
    expect(['.git/hooks/pre-commit', 'a/.GIT/config', '.claude/settings.json'].map(home)).toEqual([
      undefined,
      undefined,
      'x\n',
    ])
  })

  test('the firewall is open only while a program that was allowed the network runs', async () => {
    const { ctx, agent, e2b } = await start()
    const child = await ctx.sandbox.spawn(agent, { argv: ['cat'], stdin: true, grants: [{ kind: 'network' }] })
    const [sandbox] = e2b.sandboxes
    expect(sandbox).toMatchObject({
      isOnline: true,
      settings: {
        timeout: 300,
        autoPause: false,
        allow_internet_access: false,
        network: { allowPublicTraffic: false },
      },
    })
    child.stdin!.end()
    await child.exited
    expect(sandbox!.isOnline).toBe(false)
  })

  test('a sandbox starts on first use, is renewed, and ends when idle, with its agent and with Bridle', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] })
    onTestFinished(() => void vi.useRealTimers())
    const { ctx, agent, bash, e2b, newAgent, dispose } = await start({ 'AGENTS.md': 'Hi' }, { script: [{ text: '.' }] })
    const running = () => e2b.sandboxes.map(({ isRunning }) => isRunning)
    await ask(agent)
    expect(running()).toEqual([])
    await (
      await ctx.sandbox.spawn(agent, { argv: ['true'] })
    ).ended
    vi.advanceTimersByTime(60_000)
    await vi.waitUntil(() => e2b.sandboxes[0]!.renewals === 1, 20_000)
    vi.advanceTimersByTime(15 * 60_000)
    await vi.waitUntil(() => !running()[0], 20_000)
    await bash('true')
    await callTool(ctx, await newAgent(), 'bash', { command: 'true' })
    await agent.dispose()
    expect(running()).toEqual([false, false, true])
    await dispose()
    expect(running()).toEqual([false, false, false])
  })

  test('a sandbox that dies is reported, deletes nothing, and is replaced', async () => {
    const { bash, e2b, home } = await start({ a: 'kept' })
    const cut = bash('rm a; sleep 600.5')
    await vi.waitUntil(() => execFileSync('ps', ['-A', '-o', 'args']).includes('sleep 600.5'), 20_000)
    await e2b.sandboxes[0]!.kill()
    expect(await cut).toContain('have not reached the person’s folder')
    expect(await bash('cat a')).toContain('The E2B sandbox has ended')
    expect([await bash('cat a'), home('a')]).toEqual(['kept', 'kept'])
  })

  test.each([
    [undefined, 'must set E2B_API_KEY'],
    [`e2b_${'0'.repeat(40)}`, 'Invalid API key'],
  ])('with the key %s nothing runs, here or there', async (E2B_API_KEY, message) => {
    const { bash, home } = await start({}, { env: { E2B_API_KEY } })
    expect(await bash('touch made')).toContain(message)
    expect(home('made')).toBeUndefined()
  })
})
