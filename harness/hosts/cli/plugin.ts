import { parse } from 'yaml'
import { kernelFor } from '../harness.ts'
import { parseOptions, usageError, type Command } from './command.ts'

const OPTIONS = { id: { type: 'string' }, config: { type: 'string' }, 'run-scripts': { type: 'boolean' } } as const

export const pluginCommand: Command = {
  usage: `plugin add PACKAGE|FOLDER|FILE | remove ID | list
  Manage plugins. They run with all of your rights, outside the sandbox.
    --id ID                 the row's id (default: from its name)
    --config YAML           the row's config, as in '{ limit: 3 }'
    --run-scripts           let npm run the package's install scripts`,
  profile: 'headless',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, OPTIONS)
    const [action, subject, ...extra] = positionals
    const kernel = kernelFor({ profile: 'headless' })
    const { addPlugin, listPlugins, removePlugin } = await import('#capabilities/plugins/install')
    if (action === 'list' && !subject) {
      for (const { id, location, disabled } of listPlugins(kernel))
        console.log('%s\t%s\t%s', id, disabled ? 'off' : 'on', location)
    } else if (action === 'add' && subject && extra.length === 0) {
      const config: unknown = values.config === undefined ? undefined : parse(values.config)
      const options = { id: values.id, config, runScripts: values['run-scripts'], trial: () => boot(() => 0) }
      console.log('Added %s.', await addPlugin(kernel, subject, options))
    } else if (action === 'remove' && subject && extra.length === 0) {
      removePlugin(kernel, subject)
      console.log('Removed %s.', subject)
    } else {
      throw usageError(
        'Use `bridle plugin add PACKAGE|FOLDER|FILE`, `bridle plugin remove ID` or `bridle plugin list`.',
      )
    }
    return 0
  },
}
