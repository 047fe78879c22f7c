import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { crc32, zstdCompressSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { children } from '#capabilities/subagents/events'
import type { Context } from '#core/kernel/plugin'
import { ask } from '#testing/harness'
import { historyOf, importHarness } from '#testing/imports'
import { claudeCodeLog, codexLog, DOT, dshLog, jsonLines, OTHER_LOGS, piLog, text } from '#testing/other-logs'
import { writeFiles } from '#testing/scratch'

const STORY = [
  'Count the marbles.',
  'Counting.',
  expect.stringContaining('42 marbles'),
  expect.stringContaining('no'),
  'There are 42.',
]

const dataOf = (ctx: Context, id: string, type: string) =>
  ctx.sessions.read(id).flatMap((event) => (event.type === type ? event.data : []))

describe.each(Object.entries(OTHER_LOGS))('a log of %s', (program, logOf) => {
  test('can be read, searched and continued with Bridle’s own prompt and tools', async () => {
    const { ctx, cwd, load, goOn, newAgent, server } = await importHarness()
    await ask(await newAgent())
    const { session, ...result } = await load(logOf(cwd))

    expect(result).toEqual({ program, notes: [] })
    expect(session).toMatchObject({ cwd, title: 'Count the marbles.', status: 'completed', tokens: 240 })
    expect(ctx.store.list()[0]).toEqual(session)
    expect(historyOf(ctx, session.id)).toEqual(STORY)
    expect(dataOf(ctx, session.id, 'tool/call')).toMatchObject([
      { card: 'terminal', title: 'wc -l marbles' },
      { title: 'false' },
    ])
    expect(dataOf(ctx, session.id, 'tool/result')[1]).toMatchObject({
      message: { errorCode: 'EXIT_NONZERO' },
      view: { exitCode: 3 },
    })
    expect(await ctx.search.find({ text: 'marbles', limit: 5 })).toMatchObject([{ session: { id: session.id } }])

    const { body, raw } = await goOn(session.id)
    const own = server.requests[0]!.body
    expect([body.messages[0], body.tools]).toEqual([own.messages[0], own.tools])
    expect(raw).toContain('42 marbles')
    expect(raw).not.toContain('THEIR PROMPT')
    if (program !== 'dsh') expect(server.requests.at(-1)!.raw).toContain('image/png')
  })

  test('reads alike with a BOM, CRLF and blank lines, or compressed', async () => {
    const { ctx, cwd, load } = await importHarness()
    const clean = jsonLines(logOf(cwd))
    const frames = clean.split(/(?<=\n)/).map((line) => zstdCompressSync(line))
    for (const content of [`\ufeff\r\n${clean.replaceAll('\n', '\r\n\r\n')}`, clean.trim(), Buffer.concat(frames)]) {
      const { session, notes } = await load(content)
      expect(historyOf(ctx, session.id)).toEqual(STORY)
      expect(notes).toHaveLength(0)
    }
  })

  test('loses only its last line if that is torn', async () => {
    const { ctx, cwd, load } = await importHarness()
    const rows = logOf(cwd)
    const whole = jsonLines(rows)
    const frames = [zstdCompressSync(whole), zstdCompressSync(jsonLines([rows.at(-1)])).subarray(0, 20)]
    for (const content of [`${whole}{"type":"mess`, Buffer.concat(frames)]) {
      const { session, notes } = await load(content)
      expect(historyOf(ctx, session.id)).toEqual(STORY)
      expect(notes[0]).toBe(`Line ${rows.length + 1} of log.jsonl is damaged, and was left out.`)
    }
  })
})

test('pi: the current branch is imported, with its compaction, edits and name', async () => {
  const { ctx, cwd, load, goOn } = await importHarness()
  const { session, notes } = await load([
    ...piLog(cwd),
    { type: 'message', id: 'x', parentId: 'e5', message: { role: 'user', content: 'A dead end.' } },
    { type: 'message', id: 'y', parentId: 'e5', message: { role: 'user', content: 'And the buttons?' } },
    { type: 'compaction', id: 'c', parentId: 'y', summary: 'Marbles were asked for.', firstKeptEntryId: 'e2' },
    { type: 'context_edit', id: 'd', parentId: 'c', targetId: 'e4', replacement: { content: 'Shorter.' } },
    { type: 'session_info', id: 'n', parentId: 'd', name: 'Stock-taking' },
  ])
  expect(historyOf(ctx, session.id)).toEqual([
    'Marbles were asked for.',
    'Counting.',
    '42 marbles',
    'Shorter.',
    'There are 42.',
    'And the buttons?',
  ])
  expect(session).toMatchObject({ title: 'Stock-taking', status: 'interrupted', cost: 0.02 })
  expect(notes[0]).toContain('other branches: 1')
  await goOn(session.id)
})

test('Claude Code: rewound rows are left out; compaction, diffs and subagents come along', async () => {
  const { ctx, cwd, load, goOn, scratch } = await importHarness()
  writeFiles(scratch.root, { 'root/subagents/agent-k1.jsonl': jsonLines(claudeCodeLog(cwd, { isSidechain: true })) })
  const row = (uuid: string, parentUuid: string | null, type: string, content: unknown, rest = {}) => ({
    uuid,
    parentUuid,
    type,
    message: { id: uuid, content },
    ...rest,
  })
  const use = (id: string, name: string, input: object) => ({ type: 'tool_use', id, name, input })
  const answer = (id: string) => [{ type: 'tool_result', tool_use_id: id, content: 'ok' }]
  const hunks = [{ oldStart: 4, newStart: 4, lines: ['-41', '+42'] }]
  const { session } = await load([
    ...claudeCodeLog(cwd),
    row('x1', 'u9', 'user', 'A dead end.'),
    row('x2', 'x1', 'assistant', [text('So it is.')]),
    row('v1', 'u9', 'user', 'Write it down.'),
    row('v2', 'v1', 'assistant', [
      use('e', 'Edit', { file_path: 'count' }),
      use('s', 'Agent', { description: 'Check' }),
    ]),
    row('v3', 'v2', 'user', answer('e'), { toolUseResult: { structuredPatch: hunks } }),
    row('v4', 'v3', 'user', answer('s'), { toolUseResult: { agentId: 'k1' } }),
    row('v5', 'v4', 'assistant', [text('Written.')]),
    {
      uuid: 'b',
      parentUuid: null,
      type: 'system',
      subtype: 'compact_boundary',
      compactMetadata: { preservedSegment: { headUuid: 'v5' } },
    },
    row('v6', 'b', 'user', 'In short.', { isCompactSummary: true }),
    { type: 'custom-title', customTitle: 'Stock-taking' },
  ])
  expect(historyOf(ctx, session.id)).toEqual(['In short.', 'Written.'])
  expect(JSON.stringify(ctx.sessions.read(session.id))).not.toMatch(/dead end|So it is/)
  expect(session.title).toBe('Stock-taking')
  expect(dataOf(ctx, session.id, 'tool/result')[2]).toMatchObject({
    view: { path: 'count', added: 1, removed: 1, hunks },
  })
  const [child] = ctx.sessions.read(session.id).reduce(children.apply, [])
  expect(child).toMatchObject({ name: 'Check', callId: 's', end: { outcome: 'completed' } })
  expect(historyOf(ctx, child!.id)).toEqual(STORY)
  await goOn(session.id)
})

test('Codex: a readable summary replaces the history, and an encrypted one does not', async () => {
  const { ctx, cwd, load } = await importHarness()
  const request = { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Count the marbles.' }] }
  const compacted = async (message: string) =>
    historyOf(
      ctx,
      (await load([...codexLog(cwd), { type: 'compacted', payload: { message, replacement_history: [request] } }]))
        .session.id,
    )
  expect(await compacted('In short.')).toEqual(['In short.\nCount the marbles.'])
  expect(await compacted('')).toEqual(STORY)
})

/** A ZIP archive with nothing compressed. */
function zip(files: Record<string, string | Buffer>): Buffer {
  const le = (size: number, value: number) => Buffer.from(Uint32Array.of(value).buffer).subarray(0, size)
  let [body, index] = [Buffer.alloc(0), Buffer.alloc(0)]
  for (const [name, content] of Object.entries(files)) {
    const size = le(4, Buffer.byteLength(content))
    const common = [le(2, 20), Buffer.alloc(8), le(4, crc32(content)), size, size, le(2, name.length), le(2, 0)]
    index = Buffer.concat([
      index,
      le(4, 0x02014b50),
      le(2, 20),
      ...common,
      Buffer.alloc(10),
      le(4, body.length),
      Buffer.from(name),
    ])
    body = Buffer.concat([body, le(4, 0x04034b50), ...common, Buffer.from(name), Buffer.from(content)])
  }
  const count = le(2, Object.keys(files).length)
  return Buffer.concat([
    body,
    index,
    le(4, 0x06054b50),
    le(4, 0),
    count,
    count,
    le(4, index.length),
    le(4, body.length),
    le(2, 0),
  ])
}

test.each(['home', 'archive'])('DSH: subagents, images and replacements are read from its %s', async (place) => {
  const { ctx, cwd, load, goOn, scratch } = await importHarness()
  const hash = 'ab'.repeat(32)
  const picture = { type: 'image', attachment: { attachmentId: `sha256:${hash}` } }
  const shorter = { message: { content: [{ toolCallId: 'a', content: [text('Shorter.')] }] } }
  const root = jsonLines([
    ...dshLog(cwd),
    { type: 'tool/result', seq: 10, data: shorter, surfaceOp: { op: 'replace', start: 6, end: 6 } },
    {
      type: 'user/message',
      seq: 11,
      data: { content: [text('In short.'), picture], source: { kind: 'plugin' } },
      surfaceOp: { op: 'replace', start: 2, end: 3 },
    },
  ])
  const child = jsonLines(dshLog(cwd, { id: 'kid', parentSession: 'root', origin: 'subagent' }))
  const image = Buffer.from(DOT, 'base64')
  mkdirSync(path.join(scratch.root, 'sessions/project/root'), { recursive: true })
  const home = {
    'sessions/project/kid/session.jsonl.zstd': zstdCompressSync(child),
    [`attachments/v1/objects/ab/${hash}`]: image,
  }
  if (place === 'home') writeFiles(scratch.root, home)
  const { session, notes } = await (place === 'home'
    ? load(root, 'sessions/project/root/session.jsonl')
    : load(zip({ 'session.jsonl': root, 'subagents/kid/session.jsonl': child, [`media/sha256:${hash}.png`]: image })))

  expect(notes.join()).not.toContain('damaged')
  expect(historyOf(ctx, session.id)).toEqual(['In short.', 'Counting.', 'Shorter.', ...STORY.slice(3)])
  expect(JSON.stringify(dataOf(ctx, session.id, 'surface/replace'))).toContain('image/png')
  expect(historyOf(ctx, ctx.sessions.tree(session.id)[1]!)).toEqual(STORY)
  await goOn(session.id)
})

test('a turn that failed or was stopped ends that way, and can be continued', async () => {
  const { cwd, load, goOn } = await importHarness()
  const piEnd = (stopReason: string) => ({
    type: 'message',
    id: 'x',
    parentId: 'e3',
    message: { role: 'assistant', content: [], stopReason },
  })
  const claudeEnd = (type: string, content: string) => ({
    type,
    uuid: 'x',
    parentUuid: 'u7',
    message: { content },
    isApiErrorMessage: type === 'assistant',
  })
  const cases: [unknown[], string][] = [
    [[...piLog(cwd).slice(0, 5), piEnd('error')], 'failed'],
    [[...piLog(cwd).slice(0, 5), piEnd('aborted')], 'cancelled'],
    [[...claudeCodeLog(cwd).slice(0, 8), claudeEnd('assistant', 'Overloaded')], 'failed'],
    [[...claudeCodeLog(cwd).slice(0, 8), claudeEnd('user', '[Request interrupted by user]')], 'cancelled'],
    [[...codexLog(cwd).slice(0, 10), { type: 'event_msg', payload: { type: 'turn_aborted' } }], 'cancelled'],
    [[...dshLog(cwd).slice(0, 8), { type: 'turn/end', data: { reason: { kind: 'error' } } }], 'failed'],
    [dshLog(cwd).slice(0, 8), 'interrupted'],
  ]
  for (const [rows, status] of cases) {
    const { session } = await load(rows)
    expect(session.status).toBe(status)
    expect((await goOn(session.id)).raw).toContain('its outcome is unknown')
  }
})
