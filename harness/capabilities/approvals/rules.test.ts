import { symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import type { ToolCall } from '#core/tools/tool'
import { testScratch } from '#testing/harness'
import type { Need, Rule } from './events.ts'
import { coveringRules, proposeRules, subjectOf } from './rules.ts'

const network: Need = { kind: 'network' }
const npmInstall: Rule = { need: network, tool: 'bash', prefix: ['npm', 'install'] }

function subject(input: object, dialect: 'bash' | 'powershell' = 'bash') {
  const { cwd, root } = testScratch()
  symlinkSync(root, path.join(cwd, 'link'), 'junction')
  return subjectOf({ tool: { name: 'bash', card: 'terminal' }, input, agent: { cwd } } as ToolCall, dialect)
}

const isCovered = async (command: string, dialect?: 'powershell') =>
  coveringRules([npmInstall], await subject({ command }, dialect), network) !== undefined

test.each([
  'npm install',
  `npm  "install" -D 'a b' @types/node # why`,
  'npm install a && npm install b',
  'cd web && npm install 2>&1 | tail -n 5',
  'npm install \\\n  left-pad >/dev/null',
])('a rule for npm install covers %j', async (command) => {
  expect(await isCovered(command)).toBe(true)
})

test.each([
  '&& other',
  '; other',
  '|| other',
  '| sh',
  '& other',
  '\nother',
  '# a\nother',
  '\rother',
  '| tail /etc/passwd',
  '$(other)',
  '`other`',
  '"$(other)"',
  '"`other`"',
  '<(other)',
  '$X',
  '${X:-$(other)}',
  '$((x[$(other)]))',
  '$[x]',
  '> file',
  '>& file',
  '< /dev/tcp/host/80',
  '<<E\n$(other)\nE',
  '<<< x',
  '*',
  '{a,b}',
  "$'\\x41'",
  '"open',
  '&&',
  ')',
  'a=$(other)',
  '"a"$(other)',
  '\\\\\nother',
])('a rule for npm install does not cover it followed by %j', async (rest) => {
  expect(await isCovered(`npm install ${rest}`)).toBe(false)
})

test.each([
  'npm installx',
  'npm',
  '"npm install"',
  './npm install',
  'PATH=. npm install',
  'PATH=.; npm install',
  '',
  'cd web',
  'npm() { other; }; npm install',
  '(other); npm install',
  'cd .. && npm install',
  'cd / && npm install',
  'cd link && npm install',
  'cd ~ && npm install',
  `${'('.repeat(3000)}npm install`,
  `npm install ${'$('.repeat(1900)}`,
])('nor does it cover case %#', async (command) => {
  expect(await isCovered(command)).toBe(false)
})

test('in PowerShell a prefix covers plain words only', async () => {
  expect(await isCovered('npm install -D @types/node left-pad@1.3.0', 'powershell')).toBe(true)
  for (const rest of [
    '; other',
    '\nother',
    '(other)',
    '$x',
    '@args',
    '"a"',
    '| other',
    '%X%',
    '& other',
    '`n',
    '> a',
  ]) {
    expect(await isCovered(`npm install ${rest}`, 'powershell'), rest).toBe(false)
  }
})

test('a prefix is offered only for a known subcommand, and never with a path', async () => {
  const propose = async (input: object, need: Need = network) => proposeRules(await subject(input), [need])
  expect(await propose({ command: 'npm install left-pad' })).toEqual([npmInstall])
  for (const script of ['npx install', 'npm run build', 'git push', 'npm install && other']) {
    expect(await propose({ command: script })).toEqual([{ need: network, tool: 'bash', exact: { script, cwd: '' } }])
  }
  const need: Need = { kind: 'path', path: '/keys', access: 'read' }
  expect(await propose({ command: 'git fetch' }, need)).toMatchObject([{ exact: { script: 'git fetch' } }])
  expect(await propose({ id: 'terminal-1', input: 'y\n' })).toEqual([])
})

test('a rule meets only its own need, in its own folder', async () => {
  const make = await subject({ command: 'make' })
  const rules = proposeRules(make, [network, { kind: 'call', reason: 'weak sandbox' }])
  expect(coveringRules(rules, make, network)).toBeDefined()
  expect(coveringRules(rules, await subject({ command: 'make', cwd: 'sub' }), network)).toBeUndefined()
  expect(coveringRules(rules, make, { kind: 'call', reason: 'a hook asks' })).toBeUndefined()
  expect(coveringRules(rules, make, { kind: 'path', path: '/a', access: 'read' })).toBeUndefined()
})
