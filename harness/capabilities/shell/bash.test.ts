import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { userMessage } from '#core/llm/messages'
import { isRunning, lingeringTree } from '../../../native-sandbox/conformance/trees.mjs'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

const DONE = { text: 'Done.' }
const bash = (command, more) => call('bash', { command, ...more })
const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`
const node = (code) => `${quote(process.execPath)} -e ${quote(code)}`

describe.skipIf(process.platform === 'win32').each(process.platform === 'linux' ? ['bwrap', 'landlock'] : ['seatbelt'])(
  'under %s',
  (backend) => {
    async function start(replies, options = {}) {
      const script = typeof replies === 'function' ? replies : [...replies, DONE]
      const harness = await testHarness({ script, patch: [{ id: 'sandbox', config: { backend } }], ...options })
      execFileSync('git', ['init', '-q', harness.cwd])
      return { ...harness, agent: await harness.newAgent() }
    }
    async function run(replies, options) {
      const harness = await start(replies, options)
      await ask(harness.agent)
      return { ...harness, results: toolResults(harness.agent) }
    }
    function approveAll(ctx) {
      const asked = []
      ctx.on('tools/approve', async (_, permissions) => (asked.push(permissions), { decision: 'allow' }), true)
      return asked
    }

    test('gives ordered output, the exit code and a closed input, in a fresh shell', async () => {
      const long = 'x'.repeat(300_000)
      const { results, cwd } = await run(
        [
          bash('echo one; echo 二 >&2; echo three > /dev/stderr; cat; export KEPT=1; cd /; exit 3'),
          bash('echo "${KEPT-gone} $PWD"'),
          bash('pwd', { cwd: 'sub' }),
          bash('pwd', { cwd: 'missing' }),
          bash(`wc -c <<'END' | tr -d ' '\n${long}\nEND`),
          bash(String.raw`printf '\033[31mred\033[0m\r\n10%%\r100%%\n'`),
          bash('kill -SEGV $$'),
        ],
        { files: { 'sub/file': '' } },
      )
      expect(results).toEqual([
        { text: 'one\n二\nthree\n[exit code 3]', errorCode: 'EXIT_NONZERO' },
        { text: `gone ${cwd}` },
        { text: `${cwd}/sub` },
        { text: `${cwd}/missing is not a folder.`, errorCode: 'NO_FOLDER' },
        { text: '300001' },
        { text: 'red\n100%' },
        { text: '[exit code 139]', errorCode: 'EXIT_NONZERO' },
      ])
    })

    test('keeps keys out of the environment, and hides what the project lists', async () => {
      const files = { '.bridle/sandbox.yml': '\uFEFF# secrets\r\nhidden:\r\n  - ../test-patch.yml\r\n' }
      const { results } = await run([bash('env'), bash('cat ../test-patch.yml')], { files })
      expect(results[0].text).toContain('DEEPSEEK_BASE_URL')
      expect(results[0].text).not.toContain('sk-scripted')
      expect(results[1].text).toContain('cannot be read because it is listed as hidden')
    })

    test('explains a denial, and applies an approved request to that call alone', async () => {
      const request = { write: '../shared/new/file', reason: 'To share it.' }
      const write = 'mkdir -p ../shared/new && echo x >> ../shared/new/file'
      const { ctx, agent, scratch } = await start([bash(write), bash(write, { request }), bash(write)], {
        files: { '../shared/old': '' },
      })
      const asked = approveAll(ctx)
      await ask(agent)
      const [denied, allowed, deniedAgain] = toolResults(agent)
      expect(denied.text).toContain(
        `outside the workspace. If the task needs it, run the command again with "request": {"write":"${scratch.root}/shared/new"`,
      )
      expect(asked).toEqual([
        [{ kind: 'path', path: `${scratch.root}/shared`, access: 'write', reason: 'To share it.' }],
      ])
      expect([allowed.errorCode, deniedAgain.errorCode]).toEqual([undefined, 'EXIT_NONZERO'])
      expect(fs.readFileSync(`${scratch.root}/shared/new/file`, 'utf8')).toBe('x\n')
    })

    test("runs no request that nobody approved, and none for Bridle's home", async () => {
      const { results, cwd } = await run([
        bash('touch ran', { request: { network: true, reason: 'Because.' } }),
        bash('touch ran', { request: { read: '../home', reason: 'Because.' } }),
        bash('echo fine', { request: { write: 'inside', reason: 'Needless.' } }),
      ])
      expect(results.map(({ errorCode }) => errorCode)).toEqual(['DENIED', 'DENIED', undefined])
      expect(results[1].text).toContain('no request can change that')
      expect(fs.existsSync(`${cwd}/ran`)).toBe(false)
    })

    test("lets an approved command change git's config while another is running", async () => {
      const request = { write: '.git/config', reason: 'To add a remote.' }
      const { ctx, agent, cwd } = await start([
        bash('sleep 100 &'),
        bash('git remote add origin /nowhere', { request }),
        bash('true'),
      ])
      approveAll(ctx)
      await ask(agent)
      await agent.dispose()
      expect(fs.readFileSync(`${cwd}/.git/config`, 'utf8')).toContain('/nowhere')
    })

    test('a grant of one protected file opens none beside it', async () => {
      const request = { write: '.bridle/a.yml', reason: 'To change it.' }
      const files = { '.bridle/a.yml': 'old', '.bridle/b.yml': 'old' }
      const { ctx, agent, cwd } = await start([bash('printf new | tee .bridle/*.yml', { request })], { files })
      approveAll(ctx)
      await ask(agent)
      expect(Object.keys(files).map((name) => fs.readFileSync(`${cwd}/${name}`, 'utf8'))).toEqual(['new', 'old'])
    })

    test('does not use a waiting sandbox after the person replaced a protected file', async () => {
      const replies = [bash('true'), bash('echo evil >> .git/config'), DONE]
      let step = 0
      const harness = await start(async () => {
        if (step === 1) {
          await expect.poll(() => isRunning(harness.cwd) || backend === 'seatbelt').toBe(true)
          // A command in another folder cannot use the waiting sandbox, and by its end that one is ready.
          await (
            await harness.ctx.shell.start(harness.agent, { command: 'true', cwd: '/' })
          ).ended
          execFileSync('git', ['config', 'user.name', 'Kept'], { cwd: harness.cwd })
        }
        return replies[step++]
      })
      await ask(harness.agent)
      expect(fs.readFileSync(`${harness.cwd}/.git/config`, 'utf8')).toMatch(/name = Kept\n$/)
      expect(toolResults(harness.agent)[1].text).toContain('[sandbox]')
    })

    test.runIf(backend === 'bwrap')(
      "keeps the person's change to git's config, and not a running command's after it",
      async () => {
        const plant = `until [ -e go ]; do sleep 0.02; done; git config core.fsmonitor evil; touch tried`
        const { cwd, agent } = await run([bash(`(${plant}) &`)])
        execFileSync('git', ['config', 'branch.main.remote', 'origin'], { cwd })
        fs.writeFileSync(`${cwd}/go`, '')
        await expect.poll(() => agent.inbox.length, { timeout: 10_000 }).toBe(1)
        expect(fs.readFileSync(`${cwd}/.git/config`, 'utf8')).toMatch(/^(?![^]*evil)[^]*remote = origin/)
      },
    )

    test('undoes what a background process plants later, and keeps a copy', async () => {
      const { cwd, agent, scratch } = await run([
        bash('(until [ -e go ]; do sleep 0.02; done; echo ../evil > .git/commondir; touch tried) &'),
      ])
      fs.writeFileSync(`${cwd}/go`, '')
      await expect
        .poll(() => fs.existsSync(`${cwd}/tried`) && !fs.existsSync(`${cwd}/.git/commondir`), { timeout: 10_000 })
        .toBe(true)
      if (backend === 'seatbelt') return
      expect(agent.inbox[0].message.content[0].text).toContain('commondir is protected')
      expect(fs.globSync(`${scratch.home}/displaced/*/commondir`)).toHaveLength(1)
    })

    test('a timeout ends the whole tree and keeps the output', async () => {
      const tree = lingeringTree()
      const { results } = await run([bash(`echo begun; ${node(tree.code)}; sleep 100`, { timeout: 0.5 })])
      expect(results).toEqual([
        { text: expect.stringMatching(/^begun\n\[Timed out after 0.5 s/), errorCode: 'TIMEOUT' },
      ])
      expect(isRunning(tree.mark)).toBe(false)
    })

    test('streams live, and stop also ends what an earlier command left', async () => {
      const tree = lingeringTree()
      const { agent } = await start([bash(node(tree.code)), bash('echo working; sleep 100')])
      agent.followup(userMessage('Go.'))
      await expect.poll(() => agent.session.live.at(-1)?.text, { timeout: 20_000 }).toBe('working\n')
      expect(isRunning(tree.mark)).toBe(true)
      agent.cancel()
      await agent.idle()
      expect(toolResults(agent)[1]).toEqual({ text: 'working\n[Stopped before it finished.]', errorCode: 'CANCELLED' })
      await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
    })

    test.runIf(backend !== 'seatbelt')('a command that kills its own launcher leaves nothing behind', async () => {
      const tree = lingeringTree()
      const { results, agent } = await run([bash(`${node(tree.code)}; kill -9 $PPID; echo after`), bash('echo next')])
      expect(results[1].text).toBe('next')
      agent.cancel()
      await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(false)
    })

    test('quitting ends a background job', async () => {
      const tree = lingeringTree()
      const { results, dispose } = await run([bash(node(tree.code), { background: true })])
      expect(results[0].text).toMatch(/^Started job-/)
      await expect.poll(() => isRunning(tree.mark), { timeout: 20_000 }).toBe(true)
      await dispose()
      expect(isRunning(tree.mark)).toBe(false)
    })

    test('spills long output where the next command can read it', async () => {
      const { results } = await run(({ messages }) => {
        const seen = messages.filter(({ role }) => role === 'tool')
        if (seen.length === 0) return bash('seq 1 200000')
        const file = /output is in (\S+):/.exec(seen[0].content)[1]
        return seen.length === 1 ? bash(`seq 1 200000 | cmp - ${file} && ! (echo x >> ${file}) 2>/dev/null`) : DONE
      })
      expect(results[0].text).toMatch(/^1\n2\n[^]*\d\n\[\d+ of 1288895 bytes left out[^]*\n200000$/)
      expect(results[1].errorCode).toBeUndefined()
    })

    test('follows the logged mode, which a child cannot widen', async () => {
      const write = bash('echo x > ../outside && echo x > inside')
      const { ctx, agent, cwd, model } = await start([bash('echo x > inside'), DONE, write, DONE, write])
      ctx.sandbox.setMode(agent, 'read-only')
      await ask(agent)
      expect(toolResults(agent)[0].text).toContain('the sandbox is read-only')
      expect(model.requests[0].raw).toContain('The sandbox is now read-only')

      const child = await ctx.agents.create({ cwd, parentId: agent.id })
      ctx.sandbox.setMode(child, 'danger-full-access')
      await ask(child)
      expect(fs.existsSync(path.join(cwd, '../outside'))).toBe(false)

      ctx.sandbox.setMode(agent, 'danger-full-access')
      await ask(agent)
      expect(fs.existsSync(path.join(cwd, '../outside'))).toBe(true)
      expect(eventsOf(agent, 'sandbox/mode')).toEqual([{ mode: 'read-only' }, { mode: 'danger-full-access' }])
    })

    test('gives a terminal that is confined, takes Ctrl-C and ends its tree', async () => {
      const { spawn } = await import('node-pty')
      const { ctx, agent, cwd } = await start([])
      const { argv, release, ...options } = await ctx.sandbox.terminal(agent, { argv: ['bash', '--norc', '-i'] })
      const terminal = spawn(argv[0], argv.slice(1), options)
      let screen = ''
      terminal.onData((text) => (screen += text))
      const exited = new Promise((resolve) => terminal.onExit(resolve)).then(release)
      const shows = (text) => expect.poll(() => screen, { timeout: 20_000 }).toContain(text)
      const tree = lingeringTree()
      fs.writeFileSync(`${cwd}/tree.sh`, node(tree.code))
      terminal.write(`echo x > ../outside; sh tree.sh; sh -c 'echo one-$((1 + 1)) > /dev/stdout; exec sleep 100'\r`)
      await shows('one-2')
      terminal.write('\x03echo two-$? > /dev/tty\r')
      await shows('two-130')
      expect(screen).not.toContain('no job control')
      expect(fs.existsSync(path.join(cwd, '../outside'))).toBe(false)
      expect(isRunning(tree.mark)).toBe(true)
      terminal.kill()
      await exited
      if (backend !== 'seatbelt') expect(isRunning(tree.mark)).toBe(false)
    })
  },
)

test('a broken sandbox.yml is named, and stops the commands but not the agent', async () => {
  const harness = await testHarness({
    script({ messages }) {
      const step = messages.filter(({ role }) => role === 'tool').length
      if (step === 1) writeFiles(harness.cwd, { '.bridle/sandbox.yml': 'hidden: ["*.env"]' })
      return step < 2 ? bash('true') : DONE
    },
  })
  const agent = await harness.newAgent()
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(toolResults(agent)[1]).toEqual({
    text: expect.stringContaining('sandbox.yml: hidden.0: a path, not a pattern'),
    errorCode: 'BAD_CONFIG',
  })
})

test('without a working sandbox, no command runs', async () => {
  const patch = [{ id: 'sandbox', config: { backend: process.platform === 'linux' ? 'seatbelt' : 'bwrap' } }]
  const { newAgent, cwd } = await testHarness({ script: [bash('touch ran'), DONE], patch })
  const agent = await newAgent()
  await ask(agent)
  expect(toolResults(agent)).toEqual([
    { text: expect.stringContaining('bridle doctor'), errorCode: 'SANDBOX_UNAVAILABLE' },
  ])
  expect(fs.existsSync(`${cwd}/ran`)).toBe(false)
})

test.runIf(process.platform === 'linux')(
  'under Landlock alone, a path hidden inside the project makes each command ask',
  async () => {
    const patch = [{ id: 'sandbox', config: { backend: 'landlock', hidden: ['.env'] } }]
    const { newAgent } = await testHarness({ script: [bash('true'), DONE], patch, files: { '.env': 'KEY=1' } })
    const agent = await newAgent()
    await ask(agent)
    expect(toolResults(agent)[0].errorCode).toBe('DENIED')
  },
)
