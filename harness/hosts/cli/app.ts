import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import { APP_OPTIONS } from '../app-options.ts'
import { packageRoot } from '../package-root.ts'
import { webCommand } from '../web/command.ts'
import { parseOptions, type Command } from './command.ts'

const PACKAGED_APP: Record<string, string> = { darwin: 'MacOS/Bridle', linux: 'bridle-desktop', win32: 'Bridle.exe' }

/** Returns why the window could not be shown, if it could not. */
async function runElectron(args: string[]): Promise<string | undefined> {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) return 'There is no display'
  // Chromium refuses to start as root with its own sandbox on.
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  if (path.basename(packageRoot) === 'app.asar.unpacked') {
    // It hands the folders to the running app, or becomes it.
    const program = env.BRIDLE_APPIMAGE ?? path.join(packageRoot, '../..', PACKAGED_APP[process.platform]!)
    const app = spawn(program, [...asRoot, ...args], { env, detached: true, stdio: 'ignore' })
    await once(app, 'spawn')
    app.unref()
    return undefined
  }
  if (!existsSync(path.join(packageRoot, 'dist/main'))) return 'This install has no desktop app'
  let binary: string
  try {
    // Under Node, the package downloads the binary if need be and exports its path.
    binary = createRequire(import.meta.url)('electron') as string
  } catch {
    return 'Electron could not be downloaded'
  }
  const [code, signal] = await once(spawn(binary, [packageRoot, ...asRoot, ...args], { env, stdio: 'inherit' }), 'exit')
  return code === 0 || signal === 'SIGTERM' ? undefined : `Electron stopped with ${signal ?? `exit code ${code}`}`
}

export const appCommand: Command = {
  usage: `[FOLDER]
  Open the app, or serve it to a browser where it cannot open.
    --connect URL           use the harness of a running \`bridle web\`
    --ssh [USER@]HOST[:PORT]   work on another machine; FOLDER is there`,
  profile: 'web',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, APP_OPTIONS)
    const folders = positionals.map((folder) => (values.connect || values.ssh ? folder : resolveFolder(folder)))
    const problem = await runElectron(args)
    if (!problem) return 0
    if (values.connect) throw new BridleError('NO_WINDOW', `${problem}. Open that address in a browser instead.`)
    console.error(`${problem}, so Bridle is serving its window to a browser instead.`)
    return webCommand.run([...(values.ssh ? [`--ssh=${values.ssh}`] : []), '--', ...folders], boot)
  },
}
