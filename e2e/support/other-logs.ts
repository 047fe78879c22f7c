import { writeFileSync } from 'node:fs'
import path from 'node:path'

/** Small logs in the formats of other agents. Each tells the same story, with one command that works and one that fails. */

export const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

const START = Date.UTC(2025, 4, 6, 7)
const iso = (second: number) => new Date(START + second * 1000).toISOString()
export const text = (value: string) => ({ type: 'text', text: value })
export const jsonLines = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

export function writeLog(folder: string, content: unknown[] | string | Uint8Array, name = 'log.jsonl'): string {
  writeFileSync(path.join(folder, name), Array.isArray(content) ? jsonLines(content) : content)
  return path.join(folder, name)
}

export function dshLog(cwd: string, header: object = {}) {
  const user = (value: string, source: object) => ['user/message', { role: 'user', content: [text(value)], source }]
  const reply = (...content: object[]) => [
    'assistant/message',
    {
      message: { role: 'assistant', content, source: { kind: 'model', provider: 'local', model: 'theirs' } },
      usage: { inputTokens: 90, cacheReadTokens: 10, outputTokens: 20 },
    },
  ]
  const bash = (id: string, command: string) => ({
    type: 'tool-call',
    id,
    name: 'bash',
    arguments: JSON.stringify({ command }),
  })
  const result = (toolCallId: string, output: string) => [
    'tool/result',
    {
      message: {
        role: 'user',
        content: [{ type: 'tool-result', toolCallId, content: [text(output)], isError: false }],
      },
    },
  ]
  const events = [
    ['sandbox/mode', { mode: 'danger-full-access' }],
    ['turn/start', { turn: 1 }],
    user('Count the marbles.', { kind: 'user' }),
    user('THEIR PROMPT', { kind: 'plugin', plugin: 'context', form: 'snapshot' }),
    ['request/header', { header: { system: 'THEIR PROMPT' } }],
    reply({ type: 'reasoning', text: 'Hmm.' }, text('Counting.'), bash('a', 'wc -l marbles'), bash('b', 'false')),
    result('a', '42 marbles'),
    result('b', 'no\n[exit code: 3]'),
    reply(text('There are 42.')),
    ['turn/end', { turn: 1, reason: { kind: 'completed' } }],
  ] as [string, object][]
  return [
    { type: 'session', version: 0, id: 'root', createdAt: START, cwd, delegationDepth: 0, ...header },
    ...events.map(([type, data], seq) => ({
      type,
      seq,
      time: START + seq * 1000,
      data,
      surfaceOp: /message|result/.test(type) ? 'append' : undefined,
    })),
  ]
}

export function piLog(cwd: string) {
  const usage = { input: 90, output: 20, cacheRead: 10, cacheWrite: 0, cost: { total: 0.01 } }
  const reply = (...content: object[]) => ({ role: 'assistant', content, provider: 'local', model: 'theirs', usage })
  const bash = (id: string, command: string) => ({ type: 'toolCall', id, name: 'bash', arguments: { command } })
  const result = (toolCallId: string, isError: boolean, output: string) => ({
    role: 'toolResult',
    toolCallId,
    toolName: 'bash',
    content: [text(output)],
    isError,
  })
  const messages = [
    { role: 'system', content: '', sections: { preamble: 'THEIR PROMPT' } },
    { role: 'user', content: [text('Count the marbles.'), { type: 'image', data: DOT, mimeType: 'image/png' }] },
    reply(
      { type: 'thinking', thinking: 'Hmm.', thinkingSignature: 'x' },
      text('Counting.'),
      bash('a|fc_1', 'wc -l marbles'),
      bash('b|fc_2', 'false'),
    ),
    result('a|fc_1', false, '42 marbles'),
    result('b|fc_2', true, 'no\n\nCommand exited with code 3'),
    reply(text('There are 42.')),
  ]
  return [
    { type: 'session', version: 3, id: 'root', timestamp: iso(0), cwd },
    ...messages.map((message, at) => ({
      type: 'message',
      id: `e${at}`,
      parentId: at ? `e${at - 1}` : null,
      timestamp: iso(at),
      message,
    })),
  ]
}

export function claudeCodeLog(cwd: string, fields: object = {}) {
  const usage = { input_tokens: 90, cache_read_input_tokens: 10, output_tokens: 20 }
  const row = (at: number, parent: number, type: string, rest: object) => ({
    parentUuid: parent ? `u${parent}` : null,
    isSidechain: false,
    type,
    uuid: `u${at}`,
    timestamp: iso(at),
    cwd,
    sessionId: 'root',
    ...rest,
    ...fields,
  })
  const part = (id: string, block: object) => ({
    message: { id, role: 'assistant', model: 'theirs', content: [block], usage },
  })
  const bash = (id: string, command: string) => part('m1', { type: 'tool_use', id, name: 'Bash', input: { command } })
  const result = (id: string, is_error: boolean, content: string) => ({
    message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] },
  })
  const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: DOT } }
  return [
    { type: 'queue-operation', operation: 'enqueue', sessionId: 'root', content: 'Count the marbles.' },
    row(1, 0, 'user', {
      message: { role: 'user', content: [text('Count the marbles.'), picture] },
      permissionMode: 'bypassPermissions',
    }),
    row(2, 1, 'attachment', { attachment: { type: 'prompt_snapshot', systemPrompt: ['THEIR PROMPT'] } }),
    row(3, 2, 'assistant', part('m1', { type: 'thinking', thinking: 'Hmm.', signature: 'x' })),
    row(4, 3, 'assistant', part('m1', text('Counting.'))),
    row(5, 4, 'assistant', bash('a', 'wc -l marbles')),
    row(6, 5, 'user', result('a', false, '42 marbles')),
    row(7, 5, 'assistant', bash('b', 'false')),
    row(8, 7, 'user', result('b', true, 'Exit code 3\nno')),
    row(9, 8, 'assistant', part('m2', text('There are 42.'))),
  ]
}

export function codexLog(cwd: string) {
  const item = (payload: object) => ['response_item', payload]
  const say = (role: string, value: string, ...more: object[]) =>
    item({
      type: 'message',
      role,
      content: [{ type: role === 'assistant' ? 'output_text' : 'input_text', text: value }, ...more],
    })
  const run = (call_id: string, cmd: string) =>
    item({ type: 'function_call', name: 'exec_command', call_id, arguments: JSON.stringify({ cmd }) })
  const output = (call_id: string, code: number, value: string) =>
    item({
      type: 'function_call_output',
      call_id,
      output: `Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code ${code}\nOutput:\n${value}`,
    })
  const count = [
    'event_msg',
    {
      type: 'token_count',
      info: { last_token_usage: { input_tokens: 100, cached_input_tokens: 10, output_tokens: 20 } },
    },
  ]
  return [
    ['session_meta', { id: 'root', cwd, model_provider: 'local', base_instructions: { text: 'THEIR PROMPT' } }],
    say('developer', 'THEIR PROMPT'),
    say('user', '<environment_context>THEIR PROMPT</environment_context>'),
    ['turn_context', { cwd, model: 'theirs', approval_policy: 'never' }],
    say('user', 'Count the marbles.', { type: 'input_image', image_url: `data:image/png;base64,${DOT}` }),
    item({ type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hmm.' }], encrypted_content: 'x' }),
    say('assistant', 'Counting.'),
    run('a', 'wc -l marbles'),
    run('b', 'false'),
    output('a', 0, '42 marbles'),
    output('b', 3, 'no'),
    count,
    say('assistant', 'There are 42.'),
    count,
    ['event_msg', { type: 'task_complete' }],
  ].map(([type, payload], at) => ({ timestamp: iso(at), type, payload }))
}

export const OTHER_LOGS = { dsh: dshLog, pi: piLog, 'claude-code': claudeCodeLog, codex: codexLog }
