import { webCommand } from '../web/command.ts'
import type { Command } from './command.ts'

export const appCommand: Command = {
  usage: `[FOLDER]
  Open the app.`,
  profile: 'desktop',
  run: webCommand.run,
}
