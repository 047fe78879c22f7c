import * as fc from 'fast-check'
import { Lexer, type Tokens } from 'marked'
import { expect, test } from 'vitest'
import { splitMarkdown } from './split-markdown.ts'

const words = (count: number) => 'word '.repeat(count).trim()
const block = fc.oneof(
  fc.nat(200).map((count) => words(count + 1)),
  fc.nat(20).map((count) => `## ${words(count + 1)}`),
  fc.nat(300).map((count) => `\`\`\`js\n${'let a\n\n# b\n'.repeat(count)}\`\`\``),
  fc.nat(200).map((count) => `\`\`\`\`md\n${'```\n\ninner\n'.repeat(count)}\`\`\`\``),
)
const document = fc.array(block, { minLength: 5, maxLength: 30 }).map((blocks) => blocks.join('\n\n'))
const blocksOf = (text: string) => Lexer.lex(text).flatMap(({ type, raw }) => (type === 'space' ? [] : raw.trim()))

test('the parts hold the same blocks as the whole', async () => {
  await fc.assert(
    fc.property(document, (text) => {
      expect(splitMarkdown(text).flatMap(blocksOf)).toEqual(blocksOf(text))
    }),
    { seed: 1, numRuns: 50 },
  )
})

test('as text streams in, only its last part changes', async () => {
  await fc.assert(
    fc.property(document, fc.nat(), (text, cut) => {
      const settled = splitMarkdown(text.slice(0, cut % text.length)).slice(0, -1)
      expect(splitMarkdown(text).slice(0, settled.length)).toEqual(settled)
    }),
    { seed: 1, numRuns: 100 },
  )
})

test('a long table goes on as tables with its heading, and loses no row', () => {
  const rows = Array.from({ length: 2000 }, (_, index) => `| ${index} | x |`)
  const tables = splitMarkdown(['| n | v |', '| - | - |', ...rows].join('\n')).map(
    (part) => Lexer.lex(part)[0] as Tokens.Table,
  )
  expect(tables.length).toBeGreaterThan(3)
  expect(tables.map(({ header }) => header[0]!.text)).toEqual(tables.map(() => 'n'))
  expect(tables.flatMap((table) => table.rows.map(([first]) => Number(first!.text)))).toEqual([...rows.keys()])
})
