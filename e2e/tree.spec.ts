import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { cast, endless } from './support/cast.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, send, startAgent } from './support/window.ts'

const SERVER = `require('node:http').createServer((_, response) => response.end('shop is up')).listen(0, '127.0.0.1', function () {
  require('node:fs').writeFileSync('port', String(this.address().port))
  console.log('listening')
})`

const child = (name: string, prompt: string, more = {}) => ({ tool: 'subagent', args: { name, prompt, ...more } })
const tree = (page: Page) => page.getByRole('region', { name: 'Agents', exact: true })
const row = (page: Page, name: string) => tree(page).getByRole('button', { name: new RegExp(`^(?!Stop ).+ ${name}`) })

/** The command lines of every process below `root`. */
function processesBelow(root: number): Map<number, string> {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args=']).toString()
  const all = [...table.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)]
  const below = (pid: number): [number, string][] =>
    all
      .filter((line) => Number(line[2]) === pid)
      .flatMap(([, own, , args]) => [[Number(own), args!], ...below(Number(own))])
  return new Map(below(root))
}

test('a tree of three levels, with a failure, an approval, a server and a terminal, stops whole', async ({
  launch,
  scratch,
}) => {
  test.skip(process.platform === 'win32', 'The commands are for bash.')
  writeFiles(scratch.cwd, { 'server.cjs': SERVER })
  writeFiles(scratch.root, { 'reports/README': '' })
  const reports = path.join(scratch.root, 'reports')
  const fetchPage = `node -e "fetch('http://127.0.0.1:$(cat port)').then((r) => r.text()).then(console.log)"`
  const script = cast({
    Ship: [
      call('bash', { command: 'node server.cjs', background: true }),
      call('job', { id: 'job-1', until: 'listening' }),
      call('terminal', { command: 'while read line; do echo "heard $line"; done' }),
      { calls: [child('Update the docs', 'Docs'), child('Audit', 'Audit', { background: true })] },
      { text: 'The docs failed. I am waiting for the audit.' },
    ],
    Docs: [{ status: 400, body: { error: { message: 'No good' } } }],
    Audit: [
      call('bash', { command: 'setsid sleep 987 >/dev/null 2>&1 & sleep 986', background: true }),
      { calls: [child('Check the site', 'Site')] },
    ],
    Site: [
      call('bash', {
        command: `${fetchPage} > ${reports}/site.txt`,
        request: { write: reports, reason: 'To save the report.' },
      }),
      call('bash', { command: 'sleep 985' }),
    ],
  })
  const app = await launch({ script, folders: [scratch.cwd] })
  const { page } = app
  const running = () => processesBelow(app.process.pid!)
  await startAgent(page)
  await send(page, 'Ship the release')

  await expect(row(page, 'Update the docs')).toHaveAccessibleName(/^Failed.*No good/, { timeout: 20_000 })
  await expect(tree(page).getByRole('listitem', { name: 'Audit' }).getByRole('listitem')).toContainText(
    'Check the site',
  )
  await expect(row(page, 'Check the site')).toHaveAccessibleName(/^Waiting for you/)
  await expect(page.getByRole('tab').getByRole('img', { name: 'A subagent is waiting for you' })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+j')
  await expect(page.getByRole('tab', { name: 'Check the site', selected: true })).toBeVisible()
  await button(page, 'Allow once').click()
  await expect(row(page, 'Check the site')).toHaveAccessibleName(/^Running.*sleep 985/)
  expect(readFileSync(path.join(reports, 'site.txt'), 'utf8')).toBe('shop is up\n')

  await row(page, 'Ship the release').click()
  const jobs = page.getByRole('complementary').getByRole('region', { name: 'Jobs' })
  await jobs.getByRole('button', { name: 'server.cjs' }).click()
  await expect(page.getByRole('group', { name: 'Job output' })).toContainText('listening')
  await page.keyboard.press('Control+`')
  const terminal = page.getByRole('region', { name: 'Terminal' })
  await terminal.getByRole('button', { name: 'while read' }).click()
  await terminal.getByRole('textbox', { name: 'Terminal input' }).focus()
  await page.keyboard.type('hello\n')
  await expect(terminal).toContainText('heard hello')

  const work = /server\.cjs|while read|sleep 98[567]/
  for (const command of ['node server.cjs', 'sleep 985', 'sleep 986', 'sleep 987']) {
    await expect.poll(() => [...running().values()]).toContain(command)
  }
  const started = [...running()].filter(([, args]) => work.test(args)).map(([pid]) => pid)
  await button(page, 'Stop all').click()
  await expect(row(page, 'Ship the release')).toHaveAccessibleName(/^Stopped/)
  await expect(row(page, 'Audit')).toHaveAccessibleName(/^Stopped/)
  await expect(row(page, 'Check the site')).toHaveAccessibleName(/^Stopped/)
  await expect(jobs.getByRole('img', { name: 'Running' })).toHaveCount(0)
  // Looked for on the whole machine, since an orphan is no longer below the host.
  await expect.poll(() => started.filter((pid) => processesBelow(0).has(pid))).toEqual([])
  await expect(terminal.getByRole('button', { name: 'while read' })).toBeHidden()
  await terminal.getByRole('button', { name: 'Close terminal' }).click()
  // An open agent keeps the idle holder of its private network.
  await expect.poll(() => [...running().values()].filter((args) => !args.endsWith('launcher hold'))).toEqual([])
  const holders = [...running().keys()]
  await app.kill('SIGTERM')
  await expect.poll(() => holders.filter((pid) => processesBelow(0).has(pid))).toEqual([])
})

test('a child opens in its own tab, where the person stops it and messages it', async ({ launch, scratch }) => {
  const script = cast({
    Lead: [{ calls: [child('Scout', 'Scout')] }, ({ messages }) => ({ text: messages.at(-1)!.content })],
    Scout: [endless],
    Why: [{ text: 'I was still reading.' }],
  })
  const { page } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Lead the way')
  await row(page, 'Scout').click()
  await expect(conversation(page)).toContainText('Working on it')
  await button(page, 'Stop Scout').click()
  await expect(row(page, 'Scout')).toHaveAccessibleName(/^Stopped/)
  await send(page, 'Why so slow?')
  await expect(conversation(page)).toContainText('I was still reading.')
  await expect(row(page, 'Scout')).toHaveAccessibleName(/^Done/)
  await button(page, 'Parent').click()
  await expect(conversation(page)).toContainText('Subagent "Scout" was stopped')
})
