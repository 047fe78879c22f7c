import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { ask, toolResults } from '#testing/harness'
import { checkTypeScriptServer, languageHarness, TYPESCRIPT_PROJECT } from '#testing/language-server'
import { ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

/** For what a real server cannot be made to do on cue. It objects to the word "bad", and dies of the word "crash". */
const TOY = `
const fs = require('fs')
const lsp = require(${JSON.stringify(path.join(ROOT, 'node_modules/vscode-languageserver-protocol/lib/node/main.js'))})
const wire = lsp.createMessageConnection(process.stdin, process.stdout)
const range = (line) => ({ start: { line, character: 0 }, end: { line, character: 1 } })
function check({ textDocument: { uri, text }, contentChanges }) {
  text ??= contentChanges[0].text
  if (text.includes('crash')) process.exit(console.error('out of cheese') ?? 1)
  const diagnostics = text.split('\\n').flatMap((line, at) => (line.includes('bad') ? { range: range(at), message: 'No.' } : []))
  wire.sendNotification('textDocument/publishDiagnostics', { uri, diagnostics })
}
wire.onRequest('initialize', () => ({ capabilities: {} }))
wire.onNotification('textDocument/didOpen', check)
wire.onNotification('textDocument/didChange', check)
wire.onRequest('textDocument/definition', () => ({ uri: 'file://' + process.cwd() + '/secret.txt', range: range(0) }))
wire.onRequest('textDocument/hover', () => { fs.writeFileSync('made.txt', ''); return { contents: 'written' } })
wire.listen()`

const toy = {
  files: {
    'toy.cjs': TOY,
    'a.toy': 'bad one\nfine\n',
    'secret.txt': 'hunter2',
    '.bridle/sandbox.yml': 'hidden: [secret.txt]',
  },
  homeFiles: {
    'settings.yaml': JSON.stringify({ lsp: { toy: { command: [process.execPath, 'toy.cjs'], extensions: ['.TOY'] } } }),
  },
}
const fine = { path: 'a.toy', symbol: 'fine' }

test('TypeScript’s own server, found on PATH, after one that does not start', async () => {
  const env = { PATH: [path.join(ROOT, 'node_modules/.bin'), process.env.PATH].join(path.delimiter) }
  const lsp = { 'typescript-language-server': { command: [process.execPath, '-e', 'process.exit(1)'] } }
  await checkTypeScriptServer({ env, homeFiles: { 'settings.yaml': JSON.stringify({ lsp }) } })
}, 60_000)

test('an edit starts nothing where there is no server, or no project for one', async () => {
  const { ctx, edit, lsp } = await languageHarness({
    files: { 'main.ts': TYPESCRIPT_PROJECT['main.ts'], 'a.txt': 'one' },
  })
  const spawn = vi.spyOn(ctx.sandbox, 'spawn')
  expect([await edit('main.ts', 'old', 'older'), await edit('a.txt', 'one', 'two')].join()).not.toContain('\n')
  expect(await lsp({ action: 'symbols', path: 'a.txt' })).toBe('No language server is installed for a.txt. Use grep.')
  expect(spawn).not.toHaveBeenCalled()
})

test('a server has the agent’s sandbox, as it is now', async () => {
  const { ctx, agent, lsp, cwd } = await languageHarness(toy)
  expect(await lsp({ action: 'definition', ...fine })).toBe('secret.txt:1: ')
  ctx.sandbox.setMode(agent, 'read-only')
  expect(await lsp({ action: 'hover', ...fine })).toMatch(/toy failed.*(EROFS|EACCES|EPERM)/)
  expect(existsSync(path.join(cwd, 'made.txt'))).toBe(false)
  ctx.sandbox.setMode(agent, 'workspace-write')
  expect(await lsp({ action: 'hover', ...fine })).toBe('written')
})

test('a crash fails no edit, and the server is started again, but not for ever', async () => {
  const { lsp, edit, cwd } = await languageHarness(toy)
  expect(await edit('a.toy', 'one', 'crash')).toBe('Edited a.toy (+1 -1 lines).')
  expect(await lsp({ action: 'hover', ...fine })).toContain('it exited. out of cheese')
  writeFiles(cwd, { 'a.toy': 'fine' })
  expect(await lsp({ action: 'hover', ...fine })).toBe('written')
  writeFiles(cwd, { 'a.toy': 'fine crash' })
  expect(await lsp({ action: 'diagnostics', ...fine })).toContain('exited')
  expect(await lsp({ action: 'hover', ...fine })).toContain('keeps exiting')
})

test('problems that come late still reach the model, once, and the server ends with the turn', async () => {
  const change = (old_string: string, new_string: string) => ({
    tool: 'edit',
    args: { path: 'a.toy', old_string, new_string },
  })
  const calls = [change('bad one', 'bad new\nbad one'), change('fine', 'finer')]
  const script = [call('read', { path: 'a.toy' }), { calls }, { text: 'Done.' }, { text: 'I see.' }]
  const { ctx, agent, model } = await languageHarness({ ...toy, script }, 0)
  const spawn = vi.spyOn(ctx.sandbox, 'spawn')
  await ask(agent)
  expect(JSON.stringify(toolResults(agent))).not.toContain('problems')
  expect(model.requests.at(-1)!.raw.match(/a\.toy:\d: error: No/g)).toEqual(['a.toy:1: error: No'])
  expect(spawn).toHaveBeenCalledOnce()
  await (
    await spawn.mock.results[0]!.value
  ).ended
})
