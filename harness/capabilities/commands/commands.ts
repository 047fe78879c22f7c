import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { CommandInfo } from './events.ts'

export interface Command extends CommandInfo {
  /** What it returns is shown to the person and never to the model. To speak to the model, message the agent. */
  run(agent: Agent, input: string): string | void | Promise<string | void>
}

/** An agent, or the folder and preset of one that has not started yet. */
type Place = Pick<Agent, 'cwd' | 'scope'>

/** What a person can type as `/name input`, in any host. */
export interface Commands {
  register(ctx: Context, command: Command): () => Promise<void>
  /** For commands that come from files. A registered command wins over one of these with its name. */
  source(ctx: Context, name: string, find: (place: Place) => Command[] | Promise<Command[]>): () => Promise<void>
  list(place: Place): Promise<Command[]>
  /** Runs the command that `text` names. Returns nothing if `text` is an ordinary message. */
  run(agent: Agent, text: string): Promise<{ output?: string } | undefined>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    commands: Commands
  }
}
