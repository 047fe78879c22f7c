import { spawnSync } from 'node:child_process'

/** Runs a fixed command line through the shell, which finds npm's `.cmd` shims on Windows. Exits if it fails. */
export function run(commandLine: string): void {
  const { status } = spawnSync(commandLine, { shell: true, stdio: 'inherit' })
  if (status !== 0) process.exit(status ?? 1)
}
