import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { checkTypeScriptServer, languageHarness } from '#testing/language-server'
import { ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'

/** Apart from the project's packages, whose `tsc` TypeScript 6 would displace, and not in /tmp, which a sandbox hides. */
const FOLDER = path.join(ROOT, 'node_modules/.cache/language-servers')
const PACKAGES = { 'typescript-language-server': '6.1.0', typescript: '6.0.3', pyright: '1.1.414' }
const env = { PATH: [path.join(FOLDER, 'node_modules/.bin'), process.env.PATH].join(path.delimiter) }
const TIMEOUT = 300_000

beforeAll(() => {
  writeFiles(FOLDER, { 'package.json': JSON.stringify({ dependencies: PACKAGES }) })
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit'], { cwd: FOLDER })
}, TIMEOUT)

test(
  'typescript-language-server',
  () => checkTypeScriptServer({ env, homeFiles: { 'settings.yaml': 'lsp: { tsc: { enabled: false } }' } }),
  TIMEOUT,
)

test(
  'pyright, which pushes its diagnostics',
  async () => {
    const files = {
      'pyproject.toml': '',
      'tax.py': 'def rate() -> int:\n    return 20\n',
      'main.py': 'from tax import rate\nold: str = 1\nrate()\n',
    }
    const { lsp, edit } = await languageHarness({ env, files })
    expect((await edit('main.py', 'rate()', 'rate(1)')).split('\n').slice(2)).toEqual([
      'main.py:3: error: Expected 0 positional arguments',
    ])
    expect(await edit('main.py', 'rate(1)', 'rate()')).not.toContain('problems')
    expect(await lsp({ action: 'definition', path: 'main.py', symbol: 'rate', line: 3 })).toBe(
      'tax.py:1: def rate() -> int:',
    )
    expect(await lsp({ action: 'hover', path: 'main.py', symbol: 'rate' })).toContain('-> int')
  },
  TIMEOUT,
)
