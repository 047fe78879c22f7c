import { once } from 'node:events'
import { addProject } from '#api/server/projects'
import { apiOf, interruption, parseOptions, usageError, type Command } from '../cli/command.ts'
import type { Served } from '../served.ts'

async function serve(api: Served, port: number, interrupted: AbortSignal): Promise<number> {
  const { startWebServer } = await import('./server.ts')
  const server = await startWebServer(api, port)
  console.log(`Open ${server.url}\nKeep that address to yourself: it gives control of Bridle. Ctrl-C quits.`)
  if (!interrupted.aborted) await once(interrupted, 'abort')
  server.close()
  return 0
}

export const webCommand: Command = {
  usage: `web [FOLDER]
  Serve the window to a browser on this computer.
    --port NUMBER           (default: any free port)
    --ssh [USER@]HOST[:PORT]   work on another machine; FOLDER is there`,
  profile: 'web',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, {
      port: { type: 'string', default: '0' },
      ssh: { type: 'string' },
    })
    if (!/^\d+$/.test(values.port)) throw usageError(`--port takes a number, not "${values.port}".`)
    if (values.ssh !== undefined) {
      const { RemoteHarness } = await import('../remote/remote-harness.ts')
      const remote = new RemoteHarness(values.ssh, process.env)
      await remote.prepare(positionals)
      return serve(remote, Number(values.port), interruption())
    }
    return boot((ctx, interrupted) => {
      for (const folder of positionals) addProject(ctx.state, folder)
      return serve(apiOf(ctx), Number(values.port), interrupted)
    })
  },
}
