import { once } from 'node:events'
import { parseOptions, type Command } from '../cli/command.ts'

export const webCommand: Command = {
  usage: `web
  Serve the window to a browser on this computer.`,
  profile: 'web',
  run: (args, boot) =>
    boot(async (_, interrupted) => {
      parseOptions(args, {})
      await once(interrupted, 'abort')
      return 0
    }),
}
