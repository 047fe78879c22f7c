import { apiOf, parseOptions, reserveStdout, usageError, type Command } from '../cli/command.ts'

export const rpcCommand: Command = {
  usage: `rpc
  Serve the window's API as JSON-RPC 2.0 on standard input and output, a message a line.`,
  profile: 'rpc',
  async run(args, boot) {
    if (parseOptions(args, {}).positionals.length > 0) throw usageError('bridle rpc takes no arguments.')
    reserveStdout()
    const { serveStdio } = await import('./server.ts')
    return boot(async (ctx, interrupted) => {
      function stopAgents(): void {
        for (const agent of ctx.agents.list()) agent.cancel()
        ctx.on('agent/pre-step', ({ agent }) => agent.cancel())
      }
      await serveStdio(apiOf(ctx), stopAgents, interrupted)
      return interrupted.aborted ? 130 : 0
    })
  },
}
