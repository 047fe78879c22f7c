// Needs PowerShell, which conda-forge and Microsoft also build for Linux and macOS.
import os from 'node:os'
import { text } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { spawnUnconfined } from '#native-sandbox/index'
import { powerShell, UNATTENDED } from './interpreter.ts'

describe.each(process.platform === 'win32' ? ['pwsh', 'powershell'] : ['pwsh'])('%s', (program) => {
  async function run(script) {
    const env = { ...process.env, ...UNATTENDED, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }
    const shell = await spawnUnconfined({
      argv: powerShell(program),
      cwd: os.tmpdir(),
      env,
      stdin: true,
      mergeOutput: true,
    })
    shell.stdin.end(script)
    return [(await text(shell.stdout)).replaceAll('\r', '').trim(), await shell.exited]
  }

  test('gets a long script whole, with its quotes, lines and characters', async () => {
    const script = `$text = @'\n"double" 'single' \`$x %PATH% 漢字\n'@\n$text\n'${'x'.repeat(50_000)}'.Length # a last comment`
    expect(await run(script)).toEqual([`"double" 'single' \`$x %PATH% 漢字\n50000`, 0])
  })

  test('exits as its last command did', async () => {
    const failing = `& '${process.execPath}' -e 'process.exit(5)'`
    expect(await run(failing)).toEqual(['', 5])
    expect(await run(`${failing}; 'after'`)).toEqual(['after', 0])
    expect(await run(`[pscustomobject]@{ Shown = 'yes' }; exit 3`)).toEqual([expect.stringContaining('yes'), 3])
    expect(await run(`[pscustomobject]@{ Shown = 'yes' }; no-such-command`)).toEqual([
      expect.stringMatching(/^(?=[^]*yes)[^]*no-such-command/),
      1,
    ])
    expect(await run('if (')).toEqual([expect.stringContaining('Missing'), 1])
  })
})
