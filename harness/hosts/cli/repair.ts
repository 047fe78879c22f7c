import { bridleHome } from '../home.ts'
import { parseOptions, type Command } from './command.ts'

export const repairCommand: Command = {
  usage: `repair
  Check Bridle's databases. Save what can be read of a damaged one, and keep the file.`,
  profile: 'headless',
  async run(args) {
    parseOptions(args, {})
    const { repairHome } = await import('./repair-home.ts')
    let isRepaired = false
    for (const report of repairHome(bridleHome(process.env))) {
      console.log('%s', report)
      isRepaired = true
    }
    if (!isRepaired) console.log('No database is damaged.')
    return 0
  },
}
