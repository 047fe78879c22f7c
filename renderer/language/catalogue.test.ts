import path from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { describeNeed, describeRule, PRESET_WORDING } from '#api/approvals'
import { CHROME_WORDS } from '#api/desktop'
import { listPromises } from '#api/sandbox'
import { nodesOf, read, sources, textsOf, type Node } from '#testing/texts'
import { fill, matcher, placeholdersOf } from './catalogue.ts'
import { pickLanguage } from './choice.ts'
import chinese from './zh-CN.json'

const LABELS = /^(label|title|description|placeholder|aria-label|alt|hint|action)$/
/** The name, and what is for the model or for a programmer. */
const ALWAYS_ENGLISH = [
  'Bridle',
  'Please address my review comments.',
  'This component must be drawn inside a tab.',
  'This component must be drawn inside a session.',
]

const namesIn = (text: string) => [...new Set(placeholdersOf(text))].sort()
const nameOf = (node?: Node) => node?.name ?? node?.property?.name

test('a translation has the placeholders of its English', () => {
  const entries = [...Object.entries(chinese.window), ...Object.entries(chinese.host)]
  expect(entries.filter(([english, text]) => namesIn(english).join() !== namesIn(text).join())).toEqual([])
})

describe('the window’s texts', () => {
  const nodes = nodesOf(sources('renderer/{app,features,ui}/**/*.{ts,tsx}'))
  const calls = nodes.filter(({ type, callee }) => type === 'CallExpression' && ['t', 'rich'].includes(callee.name))
  const used = new Set<string>(calls.map((call) => call.arguments[0].value ?? `not a literal, in ${call.file}`))

  test('each has a translation', () => {
    expect([...used.difference(new Set(Object.keys(chinese.window)))]).toEqual([])
  })

  test('each translation is used', () => {
    expect(Object.keys(chinese.window).filter((english) => !used.has(english))).toEqual([])
  })

  test('none is left outside `t`', () => {
    const isShown = ({ type, value, parent }: Node, text: string) =>
      type === 'JSXText'
        ? /[a-z]{2}/.test(value) && !/^(code|kbd|pre)$/.test(parent.openingElement?.name.name ?? '')
        : /^[A-Z][a-z]+ [a-z{]/.test(text) ||
          (/^[A-Z][a-z]/.test(text) && LABELS.test(nameOf(parent.key ?? parent.name) ?? ''))
    const bare = nodes.flatMap((node) => {
      const [text] = node.type === 'JSXText' ? [node.value.trim()] : node.type.endsWith('Literal') ? textsOf(node) : []
      return text && isShown(node, text) && calls.every((call) => call.arguments[0] !== node) ? text : []
    })
    expect(bare.filter((text) => !ALWAYS_ENGLISH.includes(text))).toEqual([])
  })

  test('each is given its values', () => {
    const wrong = calls.filter(({ arguments: [text, values] }) => {
      const given = values ? values.properties?.map(({ key }) => key.name).sort() : []
      return given && given.join() !== namesIn(text.value).join()
    })
    expect(wrong.map((call) => call.arguments[0].value)).toEqual([])
  })
})

describe('the harness’s texts', () => {
  const files = sources('{harness/{core,capabilities,api,hosts},native-sandbox}/**/*.ts')
  const nodes = nodesOf(files)
  const described = sources('resources/{presets,profiles}/*.yml').map(
    (file) => /^description: (.*)/m.exec(read(file))![1],
  )
  const written = [
    ...nodes.filter(({ type }) => type.endsWith('Literal')).flatMap(textsOf),
    ...described,
    ...sources('resources/bundles/*').map((file) => path.parse(file).name),
  ]
  const translate = matcher(chinese.host)
  const patternOf = (text: string) => new RegExp(`^${text.split('{}').map(RegExp.escape).join('.*')}$`)
  const hasEntry = (text: string) =>
    translate(text) ?? Object.keys(chinese.host).find((key) => patternOf(text).test(key))
  const property = (name: string) => nodes.filter(({ type, key }) => type === 'Property' && key.name === name)
  const isInCall = (node: Node, callee: string) => nameOf(node.parent.parent.callee) === callee

  test('presets, commands, context rows, sandbox facts and native dialogs have translations', () => {
    const commands = property('description').filter(
      ({ parent }) => parent.parent.callee?.object && nameOf(parent.parent.callee.object) === 'commands',
    )
    const rows = property('label')
      .filter(({ file }) => !file.includes('hosts'))
      .filter((node) => isInCall(node, 'userMessage') || node.parent.properties.some(({ key }) => key?.name === 'key'))
    const facts = [
      ...property('note')
        .filter(({ file }) => file.startsWith('native-sandbox'))
        .map(({ value }) => value),
      ...nodes.filter(({ callee }) => callee?.name === 'enforced').map((call) => call.arguments[0]),
    ]
    const groups = [
      commands.flatMap(({ value }) => textsOf(value)),
      rows.flatMap(({ value }) => textsOf(value)),
      facts.flatMap(textsOf),
      listPromises({} as never).map(({ promise }) => promise),
      Object.values(PRESET_WORDING).flatMap(Object.values),
      Object.values(CHROME_WORDS),
      described,
    ]
    for (const texts of groups) {
      expect(texts.length).toBeGreaterThan(3)
      expect(texts.filter((text) => /[a-z]{2}/.test(text) && !hasEntry(text))).toEqual([])
    }
  })

  test('what an approval or a rule allows is translated, and its paths and hosts are kept', () => {
    const needs = [
      [{ kind: 'call' }, ''],
      [{ kind: 'network' }, ''],
      [{ kind: 'path', access: 'read', path: '/{甲}' }, '/{甲}'],
      [{ kind: 'path', access: 'write', path: '/乙' }, '/乙'],
      [{ kind: 'host', origin: '丙', private: true }, '丙'],
      [{ kind: 'host', origin: '丁' }, '丁'],
    ] as [Parameters<typeof describeNeed>[0], string][]
    for (const [need, kept] of needs) {
      for (const text of [describeNeed(need), describeRule({ need }).may]) {
        expect(translate(text)).toContain(kept)
        expect(translate(text)).not.toMatch(/[a-z]/)
      }
    }
  })

  test('each translation is of something that the harness writes', () => {
    const templates = written.filter((text) => text.includes('{}') && /[A-Za-z]{3}/.test(text)).map(patternOf)
    const wordsOf = (text: string): string[] => text.toLowerCase().match(/\w+/g) ?? []
    const pieces = new Set(written.flatMap((text) => text.split('{}')).map((piece) => wordsOf(piece).join()))
    // The harness puts some texts together from several.
    const isMadeOfPieces = (words: string[], most: number): boolean =>
      words.length === 0 ||
      (most > 0 &&
        words.some((_, at) => pieces.has(words.slice(at).join()) && isMadeOfPieces(words.slice(0, at), most - 1)))
    const isWritten = (key: string) =>
      templates.some((template) => template.test(key)) ||
      key.split(/\{.*?\}/).every((piece) => isMadeOfPieces(wordsOf(piece), 3))
    expect(Object.keys(chinese.host).filter((key) => !isWritten(key))).toEqual([])
    expect(Object.keys(chinese.errors).filter((code) => !written.includes(code))).toEqual([])
  })
})

test('a number is grouped, and chooses its noun', () => {
  const say = (text: string, count: number) => fill(text, { count }, 'en').join('')
  expect([0, 1, 2000].map((count) => say('{count file|files}.', count))).toEqual([
    '0 files.',
    '1 file.',
    '2,000 files.',
  ])
  expect(say('{count 个文件}', 2000)).toBe('2,000 个文件')
  expect(say('line {count}', 2000)).toBe('line 2000')
})

test('a value stays as it is, whatever it holds', async () => {
  const value = fc.array(fc.constantFrom('{name}', '{', '}', '$&', '$1', 'a', '\n', '|'), { minLength: 1 })
  const translate = matcher({ 'Skill (a.b): {name}': '技能：{name}' })
  await fc.assert(
    fc.property(value, (pieces) => {
      expect(translate(`Skill (a.b): ${pieces.join('')}`)).toBe(`技能：${pieces.join('')}`)
    }),
    { seed: 1 },
  )
  expect(matcher({ 'in {count step|steps}': '{count} 步' })('in 2,000 steps')).toBe('2,000 步')
  expect(['Skill (a-b): x', 'constructor'].map(translate)).toEqual([undefined, undefined])
})

test.each([
  ['system', ['zh-CN', 'en'], 'zh-CN'],
  ['system', ['zh'], 'zh-CN'],
  ['system', ['fr', 'zh-Hans-SG'], 'zh-CN'],
  ['system', ['en-GB', 'zh-CN'], 'en'],
  ['system', ['zh-TW'], 'en'],
  ['system', [], 'en'],
  ['en', ['zh-CN'], 'en'],
  ['zh-CN', ['en'], 'zh-CN'],
])('the choice %s on a system with %j gives %s', (choice, system, expected) => {
  expect(pickLanguage(choice, system)).toBe(expected)
})
