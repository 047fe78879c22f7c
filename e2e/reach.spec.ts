import { expect, test } from './support/app.ts'
import { mcpJson, odd, startEverything, startGuard } from './support/mcp.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, messageBox, said, send, startAgent } from './support/window.ts'

test('Settings shows each MCP server, and signs in to one', async ({ launch, scratch }) => {
  const remote = await startEverything()
  const guard = await startGuard(remote.port)
  try {
    const broken = { command: 'node', args: ['-e', 'console.error("No database."); process.exit(1)'] }
    writeFiles(scratch.home, { 'mcp.json': mcpJson({ broken, odd: odd(), tracker: { url: guard.url } }) })
    writeFiles(scratch.cwd, { '.mcp.json': mcpJson({ theirs: { command: 'npx', args: ['their-server'] } }) })
    const { page } = await launch({ folders: [scratch.cwd] })
    await button(page, 'Settings').click()
    await button(page, 'MCP servers').click()
    const row = (name: string) => page.locator('.row-group-row').filter({ hasText: new RegExp(`^${name}`) })
    await expect(row('theirs')).toContainText('Project not trusted')
    for (const name of ['broken', 'odd', 'tracker']) await row(name).getByRole('button', { name: 'Start' }).click()
    await expect(row('broken')).toContainText('It exited with code 1.')
    await expect(row('odd')).toContainText('The tool array is left out')
    await button(page, 'Sign in').click()
    const address = await page.getByRole('link', { name: /sign-in page/ }).getAttribute('href')
    await fetch(address!)
    await expect(row('tracker')).toContainText('Connected')
    await button(page, 'Sign out').click()
    await expect(row('tracker')).toContainText('Needs sign-in')
  } finally {
    guard.stop()
    await remote.stop()
  }
})

test('a skill is offered as a command, and the conversation shows what a hook did', async ({ launch, scratch }) => {
  const guard = { matcher: 'Bash', hooks: [{ command: 'echo Tags are made by CI. >&2; exit 2' }] }
  const hooks = {
    PreToolUse: [guard],
    SessionStart: [{ hooks: [{ command: 'echo On branch main.' }, { command: 'no-such-script' }] }],
  }
  writeFiles(scratch.home, { 'hooks.json': JSON.stringify({ hooks }), 'mcp.json': mcpJson({ odd: odd() }) })
  writeFiles(scratch.cwd, { '.agents/skills/release/SKILL.md': '---\ndescription: Cut a release\n---\nTag $0.' })
  const script = [
    call('mcp__odd__a_b', { issue: 'SHOP-12' }),
    call('bash', { command: 'git tag 1.2' }),
    { text: 'CI will tag it.' },
  ]
  const { page, model } = await launch({ folders: [scratch.cwd], script })
  await startAgent(page)
  await messageBox(page).fill('/rel')
  await expect(page.getByRole('option', { name: /release/ })).toContainText('Cut a release')
  await send(page, '/release 1.2')
  await conversation(page)
    .getByRole('button', { name: /PreToolUse hook blocked it/ })
    .click()
  await expect(conversation(page)).toContainText('echo Tags are made by CI.')
  await expect(conversation(page)).toContainText('CI will tag it.')
  expect(said(model.requests[0]!, 'Tag 1.2.')).toBe(true)
})
