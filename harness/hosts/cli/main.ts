import { parseArgs } from 'node:util'
import { describeError } from '#core/errors'
import { dumpConfig } from '#core/kernel/dump'
import { version } from '../../../package.json'
import { acpCommand } from '../acp/command.ts'
import { chatCommand } from '../chat/command.ts'
import { kernelFor } from '../harness.ts'
import { remoteCommand } from '../remote/command.ts'
import { rpcCommand } from '../rpc/command.ts'
import { webCommand } from '../web/command.ts'
import { appCommand } from './app.ts'
import { booter, parseOptions, type Command } from './command.ts'
import { doctorCommand } from './doctor.ts'
import { mcpCommand } from './mcp.ts'
import { learnCommand } from './learn.ts'
import { loginCommand, modelsCommand } from './models.ts'
import { rulesCommand, trustCommand } from './permissions.ts'
import { pluginCommand } from './plugin.ts'
import { repairCommand } from './repair.ts'
import { runCommand } from './run.ts'
import { sessionsCommand } from './sessions.ts'

const COMMANDS = new Map<string, Command>([
  ['run', runCommand],
  ['chat', chatCommand],
  ['web', webCommand],
  ['remote', remoteCommand],
  ['acp', acpCommand],
  ['rpc', rpcCommand],
  ['doctor', doctorCommand],
  ['repair', repairCommand],
  ['models', modelsCommand],
  ['login', loginCommand],
  ['mcp', mcpCommand],
  ['sessions', sessionsCommand],
  ['plugin', pluginCommand],
  ['learn', learnCommand],
  ['rules', rulesCommand],
  ['trust', trustCommand],
])

const GLOBAL_OPTIONS = {
  profile: { type: 'string' },
  patch: { type: 'string', multiple: true },
  'dump-config': { type: 'boolean' },
  'dump-default-config': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const

const GLOBAL_USAGE = `Every command takes:
    --profile NAME          boot another profile
    --patch FILE            layer a patch on top (repeatable)
    --dump-config           print the rows, and the layers that set each
    --dump-default-config   the same, without your files
    --help, --version`

/** Takes the global options out, wherever they stand, and leaves the rest for the command. */
function splitArguments(args: string[]): { global: string[]; rest: string[] } {
  const { tokens } = parseArgs({ args, options: GLOBAL_OPTIONS, strict: false, tokens: true })
  const taken = tokens.flatMap((token) => {
    if (token.kind !== 'option' || !Object.hasOwn(GLOBAL_OPTIONS, token.name)) return []
    if (token.rawName === '-h' && args[token.index] !== '-h') return []
    return token.inlineValue === false ? [token.index, token.index + 1] : [token.index]
  })
  return { global: args.filter((_, at) => taken.includes(at)), rest: args.filter((_, at) => !taken.includes(at)) }
}

async function dispatch(args: string[]): Promise<number> {
  const { global, rest } = splitArguments(args)
  const { values } = parseOptions(global, GLOBAL_OPTIONS)
  const named = COMMANDS.get(rest[0] ?? '')
  const command = named ?? appCommand
  const { profile = command.profile, patch: patches = [] } = values
  if (values.help) {
    const shown = named ? [named] : [appCommand, ...COMMANDS.values()]
    console.log([...shown.map(({ usage }) => `bridle ${usage}`), GLOBAL_USAGE].join('\n\n'))
  } else if (values.version) {
    console.log(version)
  } else if (values['dump-config'] || values['dump-default-config']) {
    const kernel = kernelFor({ profile, patches })
    process.stdout.write(dumpConfig(values['dump-config'] ? kernel : { resources: kernel.resources }, profile))
  } else {
    return command.run(named ? rest.slice(1) : args, booter(profile, patches))
  }
  return 0
}

export async function main(args: string[]): Promise<void> {
  process.exitCode = await dispatch(args).catch((error: unknown) => {
    const { code, message } = describeError(error)
    console.error(code === 'USAGE' ? message : `bridle: ${message} [${code}]`)
    return code === 'USAGE' ? 2 : 1
  })
  // Left alone, Node would wait for V8's background compiling, and for any handle that a plugin has left open.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  )
  process.exit()
}
