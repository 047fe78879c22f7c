import type { Environment } from '#capabilities/subprocess/subprocess'
import { findProgram } from '#native-sandbox/programs'

// Each shell reads its script from standard input, to the end. So it can be started before the script is known, and
// the script has no length limit, needs no quoting, and is not matched by its own `pkill -f`.

/** Bash 3.2, which macOS has, lacks `read -N`. Without `--norc`, bash takes a socket on its input for a remote login. */
const BASH = `if ((BASH_VERSINFO > 3)); then IFS= read -r -N 2147483647 __script; else __script=$(cat); fi; exec </dev/null 2>&1; SECONDS=0; eval "$__script"`

const POWERSHELL = [
  '$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)',
  "$ProgressPreference = 'SilentlyContinue'",
  '$__script = [IO.StreamReader]::new([Console]::OpenStandardInput(), $OutputEncoding).ReadToEnd()',
  // As in bash, the script's status is that of its last command.
  "$__script += [Environment]::NewLine + 'if ($?) { exit 0 }; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1'",
  // In a file, `exit` ends only the script, and a table that is still being laid out is not lost.
  "$__file = Join-Path ([IO.Path]::GetTempPath()) ([string][Guid]::NewGuid() + '.ps1')",
  '[IO.File]::WriteAllText($__file, $__script, [Text.UTF8Encoding]::new($true))',
  '& $__file | Out-Default',
  '[IO.File]::Delete($__file)',
  'if ($null -eq $LASTEXITCODE) { exit 1 }',
  'exit $LASTEXITCODE',
].join('; ')

/** Nobody is at a terminal, so nothing may wait for one. */
export const UNATTENDED: Environment = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
  npm_config_update_notifier: 'false',
  BASH_ENV: undefined,
}

export function interpreter(searchPath: string | undefined): string[] {
  if (process.platform !== 'win32')
    return [findProgram('bash', searchPath) ?? '/bin/bash', '--norc', '-c', BASH, 'bash']
  return powerShell(findProgram('pwsh.exe', searchPath) ?? 'powershell.exe')
}

export function powerShell(program: string): string[] {
  return [program, '-NoLogo', '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', POWERSHELL]
}
