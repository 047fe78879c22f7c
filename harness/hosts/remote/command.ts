import { parseOptions, usageError, type Command } from '../cli/command.ts'

export const remoteCommand: Command = {
  usage: `remote status|stop|serve|attach
  On a machine that is opened with --ssh: manage the harness that keeps its agents working.
    status, stop            stopping also stops its agents
    serve                   run it in the foreground, for a service manager
    attach                  what ssh runs: start it if need be, and relay to it`,
  profile: 'web',
  async run(args, boot) {
    const action = parseOptions(args, {}).positionals.join(' ')
    const { attach, report, serve } = await import('./standing.ts')
    if (action === 'serve') return serve(boot)
    if (action === 'attach') return attach()
    if (action === 'status' || action === 'stop') return report(action === 'stop')
    throw usageError('bridle remote takes one of: status, stop, serve, attach.')
  },
}
