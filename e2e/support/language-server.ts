import { expect } from 'vitest'
import { callTool } from './call-tool.ts'
import { testHarness } from './harness.ts'
import { writeFiles } from './scratch.ts'

export const TYPESCRIPT_PROJECT = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true } }',
  'my src/price.ts':
    '\uFEFF// total of a basket\r\nexport class Basket {\r\n  /** Adds it all up. */\r\n  total(): number { return 1 }\r\n}\r\n',
  'main.ts': `import { Basket } from './my src/price'\nconst old: string = 1\nconst 税 = '😀'; new Basket().total()\n`,
}

export async function languageHarness(options: Parameters<typeof testHarness>[0], waitMs = 60_000) {
  const harness = await testHarness({ patch: [{ id: 'lsp', config: { waitMs } }], ...options })
  const agent = await harness.newAgent()
  const run = async (tool: string, input: object) => (await callTool(harness.ctx, agent, tool, input)).text
  async function edit(path: string, old_string: string, new_string: string) {
    await run('read', { path })
    return run('edit', { path, old_string, new_string })
  }
  return { ...harness, agent, edit, lsp: (input: object) => run('lsp', input) }
}

/** All that the tool and an edit promise, of whichever TypeScript server comes first on `PATH`. */
export async function checkTypeScriptServer(options: Parameters<typeof testHarness>[0]) {
  const { lsp, edit, cwd } = await languageHarness({ files: TYPESCRIPT_PROJECT, ...options })
  const total = { path: 'main.ts', symbol: 'total' }
  expect(await lsp({ action: 'definition', ...total, line: 3 })).toBe('my src/price.ts:4: total(): number { return 1 }')
  expect(await lsp({ action: 'hover', ...total })).toMatch(/total\(\): number.*Adds it all up/s)
  expect(await lsp({ action: 'references', path: 'my src/price.ts', symbol: 'total' })).toContain('main.ts:3: const 税')
  expect(await lsp({ action: 'symbols', path: 'my src/price.ts' })).toBe(
    'my src/price.ts:2: class Basket\nmy src/price.ts:4: method Basket.total',
  )
  expect(await lsp({ action: 'symbols', path: 'main.ts', symbol: 'Basket' })).toContain(
    'my src/price.ts:2: class Basket',
  )
  expect(await lsp({ action: 'hover', ...total, line: 1 })).toContain('Give one of its lines: 3.')

  const broken = await edit('main.ts', 'const old', 'const young: string = 2\nconst old')
  expect(broken.split('\n').slice(1)).toEqual([
    'The language server finds new problems:',
    "main.ts:2: error: Type 'number' is not assignable to type 'string'.",
  ])
  expect(await edit('main.ts', '= 2', "= 'two'")).not.toContain('problems')

  writeFiles(cwd, { 'my src/price.ts': 'export class Basket {}\n' })
  expect(await lsp({ action: 'diagnostics', path: 'main.ts' })).toMatch(
    /main.ts:3: error.*\nmain.ts:4: error: Property 'total' does not exist/,
  )
}
