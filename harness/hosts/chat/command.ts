import { closeOrDiscard } from '../attend.ts'
import { AGENT_OPTIONS, agentStarter } from '../cli/agent-options.ts'
import { parseOptions, type Command } from '../cli/command.ts'

export const chatCommand: Command = {
  usage: `chat ["first message"]
  Talk to an agent in the terminal. Ctrl-C interrupts it, and Ctrl-D quits.
    It takes the options of \`bridle run\`, but for --json.`,
  profile: 'headless',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, AGENT_OPTIONS)
    const startAgent = agentStarter(values)
    const { chat } = await import('./chat.ts')
    return boot(async (ctx, interrupted) => {
      const agent = await startAgent(ctx)
      return chat(ctx, agent, positionals.join(' '), interrupted).finally(() => closeOrDiscard(ctx, agent))
    })
  },
}
