// Needs PowerShell, which conda-forge and Microsoft also build for Linux and macOS.
import os from 'node:os'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { UNATTENDED } from '#capabilities/shell/interpreter'
import { spawnUnconfined } from '#native-sandbox/index'
import { DIALECTS, LastingShell } from './lasting-shell.ts'

test('a PowerShell keeps its state, and reports each command’s own status', async () => {
  const env = { ...process.env, ...UNATTENDED, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }
  const argv = ['pwsh', ...DIALECTS.powershell.flags]
  const tree = await spawnUnconfined({ argv, cwd: os.tmpdir(), env, stdin: true, mergeOutput: true })
  onTestFinished(() => tree.kill())
  const shell = new LastingShell({ ...tree, repairs: [] }, 'powershell')
  async function run(command: string) {
    const { output, end } = shell.run(command)
    return [(await text(output)).trim(), (await end).exitCode]
  }
  expect(await run(`$name = 'it''s 漢字'\nfunction Greet { "hi $name" }`)).toEqual(['', 0])
  expect(await run(`& '${process.execPath}' -e 'process.exit(5)'`)).toEqual(['', 5])
  expect(await run('Get-Item nowhere')).toEqual([expect.stringContaining('nowhere'), 1])
  expect(await run('"open')).toEqual([expect.stringContaining('terminator'), 1])
  expect(await run('Greet # a comment')).toEqual([`hi it's 漢字`, 0])
})
