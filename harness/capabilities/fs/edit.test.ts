import fs from 'node:fs'
import path from 'node:path'
import { applyPatch } from 'diff'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { FileChange } from '#capabilities/fs/fs'
import { callTool } from '#testing/call-tool'
import { eventsOf } from '#testing/harness'
import { WORLDS } from '#testing/worlds'

const bytes = (text: string) => Buffer.from(text, 'latin1')

describe.each(WORLDS)('$name', ({ testHarness, isLocal }) => {
  async function editor() {
    const harness = await testHarness()
    const agent = await harness.newAgent()
    const file = path.join(harness.cwd, 'f')
    const run = (tool: string, input: object = {}, as = agent) =>
      callTool(harness.ctx, as, tool, { path: 'f', ...input })
    async function given(content: string | Buffer, encoding?: string) {
      fs.writeFileSync(file, content)
      return run('read', { encoding })
    }
    const edit = (old_string: string, new_string: string, more = {}) => run('edit', { old_string, new_string, ...more })
    const view = () => eventsOf(agent, 'tool/result').at(-1)!.view
    return { ...harness, agent, file, run, given, edit, view, now: () => fs.readFileSync(file) }
  }

  const utf16be = (text: string) => Buffer.from(text, 'utf16le').swap16()
  const FORMS = [
    { bom: '', encode: (text: string) => Buffer.from(text), noise: true },
    { bom: '\uFEFF', encode: (text: string) => Buffer.from(text), noise: true },
    { bom: '\uFEFF', encode: (text: string) => Buffer.from(text, 'utf16le'), noise: false },
    { bom: '\uFEFF', encode: utf16be, noise: false },
  ]
  const word = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\t', 'é', '語', '😀', '$&', '\\', 'ਊ'), maxLength: 5 })
  const lineEnd = fc.constantFrom('\n', '\r\n')
  const lines = fc
    .array(
      fc.tuple(word, lineEnd).map((pair) => pair.join('')),
      { maxLength: 5 },
    )
    .map((all) => all.join(''))
  const junk = fc.uint8Array({ min: 0x80, max: 0xfd, maxLength: 4 })

  test('an edit keeps every byte outside the match', async () => {
    const { given, edit, now } = await editor()
    const parts = {
      form: fc.constantFrom(...FORMS),
      head: lines,
      old: lines,
      tail: lines,
      last: word,
      fresh: lines,
      junk,
    }
    const property = fc.asyncProperty(fc.record(parts), async ({ form, head, old, tail, last, fresh, junk: stray }) => {
      const noise = form.noise ? stray : form.encode('\uD800')
      const start = Buffer.concat([form.encode(form.bom + head), noise])
      const end = Buffer.concat([noise, form.encode(tail + last)])
      const unix = (text: string) => text.replaceAll('\r\n', '\n')
      await given(Buffer.concat([start, form.encode(`<${old}>`), end]), 'utf-8')
      expect((await edit(`<${unix(old)}>`, `[${unix(fresh)}]`)).errorCode).toBeUndefined()
      const after = now()
      expect(after.subarray(0, start.length)).toEqual(start)
      expect(after.subarray(after.length - end.length)).toEqual(end)
      const middle = after.subarray(start.length, after.length - end.length).toString('latin1')
      const [crlf, lf] = ['\r\n', '\n'].map((text) => form.encode(text).toString('latin1'))
      expect(middle.replaceAll(crlf!, lf!)).toBe(form.encode(`[${unix(fresh)}]`).toString('latin1'))
      const ends = new Set((head + old + tail).match(/\r?\n/g))
      if (ends.size === 1)
        expect(bytes(middle)).toEqual(form.encode(`[${unix(fresh).replaceAll('\n', [...ends][0]!)}]`))
    })
    await fc.assert(property, { seed: 1, numRuns: isLocal ? 150 : 8 })
  })

  test('the card’s diff turns the old file into the new, for writes and for many replacements', async () => {
    const { given, edit, run, now, view } = await editor()
    const text = fc
      .array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'x\n', 'd\ne\nf\ng\nh\ni\nj\nk\n'), {
        minLength: 1,
        maxLength: 14,
      })
      .map((all) => all.join(''))
    const property = fc.asyncProperty(text, text, fc.boolean(), async (before, other, whole) => {
      await given(before)
      const { errorCode } = await (whole ? run('write', { content: other }) : edit('x\n', other, { replace_all: true }))
      fc.pre(!errorCode)
      const card = view()
      if (card?.card !== 'diff') throw new Error('no diff')
      const count = (all: string[], sign: string) => all.filter((line) => line[0] !== sign).length
      const hunks = card.hunks.map((hunk) => ({
        ...hunk,
        oldLines: count(hunk.lines, '+'),
        newLines: count(hunk.lines, '-'),
      }))
      expect(applyPatch(before, { hunks } as never)).toBe(String(now()))
      for (const { newStart, newLines, lines: all } of hunks) {
        const shown = all.filter((line) => line[0] !== '-').map((line) => line.slice(1))
        expect(
          String(now())
            .split('\n')
            .slice(newStart - 1, newStart - 1 + newLines),
        ).toEqual(shown)
      }
      expect(card.added - card.removed).toBe(String(now()).split('\n').length - before.split('\n').length)
    })
    await fc.assert(property, { seed: 1, numRuns: isLocal ? 100 : 5 })
  })

  test.each([
    ['mixed ends stay with their lines', 'a\r\nb\nc\r\nd', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\r\nd'],
    ['a new line takes its neighbour’s end', 'a\r\nb\nc\r\n', 'a\nb\nc', 'a\n1\nb\n2\nc', 'a\r\n1\r\nb\n2\nc\r\n'],
    ['a last line with no end takes the one before', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['a match may start with a line end', 'a\r\nb\r\nc', '\nb', '', 'a\r\nc'],
    [
      'spaces stand for tabs',
      '\tif {\n\t\ta\n\t}\n',
      '    if {\n        a',
      '    if {\n        a\n            b',
      '\tif {\n\t\ta\n\t\t\tb\n\t}\n',
    ],
    [
      'lost indentation is put back',
      'x:\n    a\n    b\n',
      'a\nb',
      'a\nif c:\n    b',
      'x:\n    a\n    if c:\n        b\n',
    ],
    ['added indentation is taken off', 'a\nb\n', '  a\n  b', '  a\n    c', 'a\n  c\n'],
  ])('%s', async (_, before, oldText, newText, after) => {
    const { given, edit, now } = await editor()
    await given(before)
    await edit(oldText, newText)
    expect(String(now())).toBe(after)
  })

  test('a miss shows the nearest text, and an ambiguous match names its lines', async () => {
    const { given, edit, now } = await editor()
    const content = 'import x\n\nfunction total(items) {\n  return sum(items)\n}\n  a\n  b\n\ta\n\tb\naaa\n'
    await given(content)
    expect((await edit('function totals(item) {\n  return sum(item)', '')).text).toContain('3\tfunction total(items) {')
    expect((await edit('zzzzzz', '')).text).toContain('Nothing in it is close')
    expect((await edit('items', '')).text).toContain('2 places (lines 3, 4)')
    expect((await edit('a\nb', '')).text).toContain('other indentation')
    expect((await edit('aa', '')).errorCode).toBe('AMBIGUOUS_MATCH')
    expect(String(now())).toBe(content)
  })

  test('an encoding is never guessed, and one that is named is used', async () => {
    const { given, edit, run, now } = await editor()
    expect((await given(bytes('caf\xe9\nold\n'))).text).toContain('Not UTF-8')
    await edit('old', 'new')
    expect((await edit('new', 'né')).errorCode).toBe('BAD_ENCODING')
    expect((await run('write', { content: 'caf\uFFFD' })).errorCode).toBe('BAD_ENCODING')
    expect((await run('read', { encoding: 'Windows-1252' })).text).toContain('café')
    expect((await edit('new', '語')).text).toContain('has no character "語"')
    await edit('new', '€')
    expect(now()).toEqual(bytes('caf\xe9\n\x80\n'))
    expect((await run('read', { encoding: 'klingon' })).errorCode).toBe('BAD_ENCODING')
    // The second byte of 表 is a backslash.
    await given(bytes('\x95\x5c \\\n'), 'shift_jis')
    await edit('\\', '/')
    expect(now()).toEqual(bytes('\x95\x5c /\n'))
  })

  test('a rewrite keeps the byte order mark, the encoding and the line ends', async () => {
    const { given, run, now } = await editor()
    await given(utf16be('\uFEFFa\r\nb\r\n'))
    await run('write', { content: 'a\nc\nd\n' })
    expect(now()).toEqual(utf16be('\uFEFFa\r\nc\r\nd\r\n'))
  })

  test('a file must have been read, and what changed since is never overwritten', async () => {
    const { ctx, agent, newAgent, file, given, edit, run, now } = await editor()
    fs.writeFileSync(file, 'a')
    expect([(await edit('a', 'b')).errorCode, (await run('write', { content: '' })).errorCode]).toEqual([
      'NOT_READ',
      'NOT_READ',
    ])
    await given('a b')
    fs.writeFileSync(file, 'a c')
    expect((await run('write', { content: 'x' })).errorCode).toBe('FILE_CHANGED')
    const other = await newAgent()
    await Promise.all([run('read'), run('read', {}, other)])
    const both = await Promise.all([run('write', { content: 'one' }), run('write', { content: 'two' }, other)])
    expect([...both.map(({ errorCode }) => errorCode), String(now())]).toEqual([undefined, 'FILE_CHANGED', 'one'])
    await agent.dispose()
    expect((await run('write', { content: 'three' }, await ctx.agents.resume(agent.id))).errorCode).toBeUndefined()
    const during = ctx.fs.change({ agent: other }, file, async () => (fs.writeFileSync(file, 'saved'), bytes('late')))
    await expect(during).rejects.toMatchObject({ code: 'FILE_CHANGED' })
    expect(String(now())).toBe('saved')
  })

  test('mode, symlinks and hard links survive, and each change is announced', async () => {
    const { ctx, cwd, file, given, edit } = await editor()
    const changes: FileChange[] = []
    ctx.on('fs/change', (change, write) => write().then(() => void changes.push(change)))
    await given('a long')
    fs.chmodSync(file, 0o751)
    const { mode } = fs.statSync(file)
    fs.symlinkSync(file, path.join(cwd, 'soft'))
    await edit('a', 'b', { path: 'soft' })
    fs.linkSync(file, path.join(cwd, 'hard'))
    await edit('b long', 'c')
    expect(fs.statSync(file).mode).toBe(mode)
    expect(fs.readlinkSync(path.join(cwd, 'soft'))).toBe(file)
    expect(fs.readFileSync(path.join(cwd, 'hard'), 'utf8')).toBe('c')
    expect(fs.readdirSync(cwd).sort()).toEqual(['f', 'hard', 'soft'])
    expect(changes.map((change) => [change.path, String(change.before), String(change.after)])).toEqual([
      [file, 'a long', 'b long'],
      [file, 'b long', 'c'],
    ])
  })
})
