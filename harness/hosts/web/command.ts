import { once } from 'node:events'
import { addProject } from '#api/server/projects'
import { parseOptions, usageError, type Command } from '../cli/command.ts'

export const webCommand: Command = {
  usage: `web [FOLDER]
  Serve the window to a browser on this computer.
    --port NUMBER           (default: any free port)`,
  profile: 'web',
  run(args, boot) {
    const { values, positionals } = parseOptions(args, { port: { type: 'string', default: '0' } })
    if (!/^\d+$/.test(values.port)) throw usageError(`--port takes a number, not "${values.port}".`)
    return boot(async (ctx, interrupted) => {
      const api = ctx.get('api')
      if (!api) throw usageError(`The profile ${ctx.kernel.profile} has no API to serve: add the bundle "api" to it.`)
      for (const folder of positionals) addProject(ctx.state, folder)
      const { startWebServer } = await import('./server.ts')
      const server = await startWebServer(api, Number(values.port))
      console.log(`Open ${server.url}\nKeep that address to yourself: it gives control of Bridle. Ctrl-C quits.`)
      if (!interrupted.aborted) await once(interrupted, 'abort')
      server.close()
      return 0
    })
  },
}
