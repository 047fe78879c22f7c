import { AGENT_OPTIONS, agentStarter } from '../cli/agent-options.ts'
import { parseOptions, reserveStdout, usageError, type Command } from '../cli/command.ts'

export const acpCommand: Command = {
  usage: `acp
  Be an editor's agent: the Agent Client Protocol on standard input and output.
    It takes the options of \`bridle run\`, but for --cwd, --resume and --json.`,
  profile: 'headless',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, AGENT_OPTIONS)
    if (positionals.length > 0 || values.cwd || values.resume)
      throw usageError('The editor chooses the folder and the session.')
    const startAgent = agentStarter(values)
    reserveStdout()
    const { serveAcp } = await import('./server.ts')
    return boot((ctx, interrupted) => serveAcp(ctx, startAgent, interrupted).then(() => 0))
  },
}
