import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { WORLDS } from '#testing/worlds'
import { isRunning, lingeringTree } from '../../../native-sandbox/conformance/trees.mjs'

describe.skipIf(process.platform === 'win32').each(WORLDS)('programs $name', ({ testHarness }) => {
  async function start(preset?: string) {
    const harness = await testHarness({ files: { 'sub/file': '' } })
    const agent = await harness.newAgent(preset)
    const run = (tool: string, input: object) => callTool(harness.ctx, agent, tool, input)
    return { ...harness, agent, run, bash: (command: string, more = {}) => run('bash', { command, ...more }) }
  }

  test('bash gives ordered output, the exit code and a closed input, in a fresh shell', async () => {
    const { bash, cwd } = await start()
    expect([
      await bash('echo one; echo 二 >&2; echo three; cat; export KEPT=1; cd /; exit 3'),
      await bash('echo "${KEPT-gone} $PWD ${DEEPSEEK_API_KEY-none}"', { cwd: 'sub' }),
      await bash('pwd', { cwd: 'missing' }),
      await bash(`wc -c <<'END' | tr -d ' '\n${'x'.repeat(300_000)}\nEND`),
      await bash('kill -SEGV $$'),
    ]).toEqual([
      { text: 'one\n二\nthree\n[exit code 3]', errorCode: 'EXIT_NONZERO' },
      { text: `gone ${cwd}/sub none` },
      { text: `${cwd}/missing is not a folder.`, errorCode: 'NO_FOLDER' },
      { text: '300001' },
      { text: '[exit code 139]', errorCode: 'EXIT_NONZERO' },
    ])
  })

  test('a long output is saved where the read tool finds it', async () => {
    const { bash, run } = await start()
    const [saved] = /\/\S+\/spill\/[\w./-]*\w/.exec((await bash('seq 500000')).text)!
    expect((await run('read', { path: saved, offset: 500_000 })).text).toBe('500000\t500000')
  })

  test('arguments, variables and the three streams arrive as they were given', async () => {
    const { ctx, agent } = await start()
    const odd = `it's "$HOME" \`x\`\n*`
    const argv = ['sh', '-c', 'cat; printf "%s|%s" "$1" "$ODD" >&2', 'sh', odd]
    const child = await ctx.sandbox.spawn(agent, { argv, env: { ODD: odd }, stdin: true })
    const input = '語\0'.repeat(50_000)
    child.stdin!.end(input)
    const [output, errors, code] = await Promise.all([text(child.stdout), text(child.stderr), child.exited])
    expect([output === input, errors, code]).toEqual([true, `${odd}|${odd}`, 0])
  })

  test('a program exits before its children, and a kill or a timeout ends them all', async () => {
    const { ctx, agent, bash } = await start()
    const tree = lingeringTree()
    const child = await ctx.sandbox.spawn(agent, { argv: [process.execPath, '-e', tree.code] })
    await Promise.all([text(child.stdout), text(child.stderr), child.exited])
    expect(isRunning(tree.mark)).toBe(true)
    await child.kill()
    expect(isRunning(tree.mark)).toBe(false)

    const seconds = `600.${Date.now()}`
    expect((await bash(`yes & env -i sleep ${seconds}`, { timeout: 0.3 })).errorCode).toBe('TIMEOUT')
    expect(isRunning(`sleep ${seconds}`)).toBe(false)
  })

  test('a job sees later edits, its files reach the project, and a narrower mode ends it', async () => {
    const { ctx, agent, bash, run, cwd } = await start()
    await bash('until [ -s go ]; do sleep 0.02; done; cp go seen; echo copied; sleep 600', { background: true })
    await run('write', { path: 'go', content: 'now' })
    await run('job', { id: 'job-1', wait: 20, until: 'copied' })
    ctx.sandbox.setMode(agent, 'read-only')
    expect((await run('job', { id: 'job-1', wait: 20 })).text).not.toContain('running')
    expect(readFileSync(path.join(cwd, 'seen'), 'utf8')).toBe('now')
    expect((await bash('touch made')).text).toContain('read-only')
    expect((await run('write', { path: 'made', content: '' })).errorCode).toBe('SANDBOX_DENIED')
    expect(existsSync(path.join(cwd, 'made'))).toBe(false)
  })

  test('a lasting shell keeps its state, and its files reach the project', async () => {
    const { bash, cwd } = await start('minimal')
    await bash('cd sub; word=kept')
    await bash('printf $word > file')
    expect(readFileSync(path.join(cwd, 'sub/file'), 'utf8')).toBe('kept')
  })

  test('a terminal takes input, signals and a new size, and leaves nothing', async () => {
    const { ctx, agent } = await start()
    const prompt = await ctx.terminals.openConfined(agent, '[ -t 0 ] && read -p "Name? " name; echo "Hi $name"; exit 4')
    await vi.waitUntil(() => prompt.backlog === 'Name? ', 20_000)
    prompt.write('Zoë\r')
    expect([await prompt.exited, prompt.backlog]).toEqual([4, 'Name? Zoë\r\nHi Zoë\r\n'])

    const shell = await ctx.terminals.openConfined(agent)
    const [detached, foreground] = [`601.${Date.now()}`, `602.${Date.now()}`]
    shell.resize(77, 11)
    shell.write(`(nohup sleep ${detached} >/dev/null 2>&1 &); sleep ${foreground}\r`)
    await vi.waitUntil(() => isRunning(`sleep ${foreground}`), 20_000)
    shell.write('\x03')
    await vi.waitUntil(() => !isRunning(`sleep ${foreground}`), 20_000)
    shell.write('echo "status $? $(stty size)"\r')
    await vi.waitUntil(() => shell.backlog.includes('status 130 11 77'), 20_000)
    await shell.close()
    expect(isRunning(`sleep ${detached}`)).toBe(false)
  })
})
