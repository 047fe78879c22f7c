import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'

/** Code for `node -e` that exits once it has left two children: one detached, both deaf to SIGTERM and on its pipes. */
export function lingeringTree() {
  const id = randomUUID()
  const child = `process.on('SIGTERM', () => {}).on('SIGHUP', () => {}); process.send(1); setTimeout(() => {}, 100_000)`
  const code = `let waiting = 2
    for (const detached of [true, false]) {
      child_process.spawn(process.execPath, ['-e', ${JSON.stringify(child)}, 'child-' + '${id}'], { detached, stdio: [0, 1, 2, 'ipc'] })
        .on('message', () => --waiting || process.exit())
    }`
  // Put together only in the children, so that their parent's command line does not match.
  return { code, mark: `child-${id}` }
}

export function isRunning(mark) {
  const [program, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
      : ['ps', 'axww', '-o', 'command=']
  return execFileSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 26 }).includes(mark)
}
