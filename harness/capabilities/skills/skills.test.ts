import { mkdirSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ask, testHarness, testScratch, toolResults } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { call, type WireRequest } from '#testing/scripted-model'
import { skillsIn } from './skill.ts'

const skill = (header: string, body = 'The steps.') => `---\n${header}\n---\n${body}\n`
const sent = ({ messages }: WireRequest) => messages.map(({ content }) => content).join('\n')

test('skills of every folder are listed by description, the nearest of a name wins, and one is read on use', async () => {
  const { newAgent, model, scratch } = await testHarness({
    files: {
      '.claude/skills/release/SKILL.md': skill('description: Cut a release', 'Tag it first.'),
      '.agents/skills/db/migrate/SKILL.md': skill('description: Migrate'),
      '.agents/skills/deploy/SKILL.md': skill('description: Deploy\ndisable-model-invocation: true'),
    },
    homeFiles: { 'skills/release/SKILL.md': skill('description: Shadowed'), 'skills/own/SKILL.md': skill('', 'Mine.') },
    script: ({ messages }) =>
      messages.at(-1)!.role === 'tool'
        ? { text: 'Done.' }
        : call('read', { path: `${scratch.home}/skills/own/SKILL.md` }),
  })
  writeFiles(scratch.user, {
    '.claude/skills/a/SKILL.md': skill('description: From Claude'),
    '.agents/skills/b/SKILL.md': skill('description: From agents'),
  })
  const agent = await newAgent()
  await ask(agent)
  const first = sent(model.requests[0]!)
  for (const text of [
    'release (.claude/skills/release/SKILL.md): Cut a release',
    'Migrate',
    'From Claude',
    'From agents',
  ])
    expect(first).toContain(text)
  expect(first).not.toMatch(/Shadowed|Deploy|Tag it first/)
  expect(toolResults(agent)[0]!.text).toContain('Mine.')
})

test('with no skills nothing is sent, and a late one only extends the request', async () => {
  const { newAgent, model, cwd } = await testHarness({ script: () => ({ text: 'Done.' }) })
  const agent = await newAgent()
  await ask(agent)
  expect(model.requests[0]!.raw).not.toMatch(/skill/i)
  writeFiles(cwd, { '.bridle/skills/late/SKILL.md': skill('description: Came late') })
  await ask(agent)
  await ask(agent)
  const [first, , last] = model.requests
  expect(last!.tools).toEqual(first!.tools)
  expect(last!.messages.slice(0, first!.messages.length)).toEqual(first!.messages)
  expect(sent(last!).match(/Came late/g)).toHaveLength(1)
})

test('a skill is a command, whose arguments fill its placeholders', async () => {
  const { ctx, newAgent, model, cwd } = await testHarness({
    files: {
      '.claude/skills/fix/SKILL.md': skill('arguments: [issue]', '<$ARGUMENTS|$issue|$1|$9|$HOME|${CLAUDE_SKILL_DIR}>'),
      '.claude/skills/quiet/SKILL.md': skill('user-invocable: false'),
      '.claude/commands/review.md': 'Review the diff.',
    },
    script: [{ text: 'Done.' }],
  })
  const agent = await newAgent()
  const names = (await ctx.commands.list(agent)).map(({ name }) => name)
  expect(names).toEqual(expect.arrayContaining(['fix', 'review']))
  expect(names).not.toContain('quiet')
  await ctx.commands.run(agent, '/fix 12 "cost $0"')
  await agent.idle()
  const folder = path.join(cwd, '.claude/skills/fix')
  expect(sent(model.requests[0]!)).toContain(`<12 "cost $0"|12|cost $0|$9|$HOME|${folder}>`)
})

test('a link to a hidden file shows the model nothing, and /skills says what is wrong', async () => {
  const { ctx, newAgent, model, cwd, scratch } = await testHarness({
    files: { '.agents/skills/open/SKILL.md': '---\nname: open\n' },
    script: () => ({ text: 'Done.' }),
  })
  writeFiles(scratch.user, { '.netrc': 'password swordfish' })
  mkdirSync(path.join(cwd, '.agents/skills/link'))
  symlinkSync(path.join(scratch.user, '.netrc'), path.join(cwd, '.agents/skills/link/SKILL.md'))
  symlinkSync('.', path.join(cwd, '.agents/skills/loop'))
  const agent = await newAgent()
  await ask(agent, '/link')
  expect(model.requests[0]!.raw).not.toContain('swordfish')
  expect((await ctx.commands.run(agent, '/skills'))!.output).toMatch(/link: cannot be used[^]*no closing ---/)
})

test.each([
  ['a BOM and CRLF', '\uFEFF---\r\nname: café\r\ndescription: Use when: asked\r\n---\r\nBody'],
  ['UTF-16', Buffer.from('\uFEFF---\nname: café\ndescription: "Use when: asked"\n---\nBody', 'utf16le')],
  ['capitals and a folded value', '\n---\nName: café\nDescription: >\n  Use when:\n  asked\n---\n\nBody'],
  ['a hint that is not YAML', '---\nname: café\nargument-hint: [a] [b]\ndescription: |\n  Use when: asked\n---\nBody'],
])('a file with %s reads like a clean one', async (_, content) => {
  const { cwd } = testScratch()
  writeFiles(cwd, { 'one/skill.md': content })
  expect(await skillsIn(cwd)).toMatchObject([{ name: 'café', description: 'Use when: asked', body: 'Body' }])
})

test('500 skills take little room, and the model can find those that are not listed', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, at) => [
      `.claude/skills/s${1000 + at}/SKILL.md`,
      skill(`description: topic${1000 + at} ${'word '.repeat(60)}`),
    ]),
  )
  const script = [call('grep', { pattern: 'topic1499', path: '.claude/skills' }), { text: 'Done.' }]
  const { newAgent, model } = await testHarness({ files, script })
  const agent = await newAgent()
  await ask(agent)
  const list = model.requests[0]!.messages.find(({ content }) => content.includes('Skills are'))!.content
  expect(list.length).toBeLessThan(9000)
  expect(list).toMatch(/topic1000[^]*There are 4\d\d more in \.claude.skills\./)
  expect(toolResults(agent)[0]!.text).toContain('s1499')
})
