import os from 'node:os'
import path from 'node:path'
import { PERMISSION_PRESET_NAMES, type PermissionPreset, type Rule } from '#capabilities/approvals/events'
import type { Context } from '#core/kernel/plugin'
import { realPath } from '#native-sandbox/paths'
import { usageError, type parseOptions } from './command.ts'
import { printable } from './progress.ts'

export const GRANT_OPTIONS = {
  permissions: { type: 'string' },
  'allow-network': { type: 'boolean' },
  'allow-read': { type: 'string', multiple: true },
  'allow-write': { type: 'string', multiple: true },
  'allow-command': { type: 'string', multiple: true },
  'allow-host': { type: 'string', multiple: true },
  'allow-tool': { type: 'string', multiple: true },
  'trust-project': { type: 'boolean' },
} as const

export const GRANT_USAGE = `--permissions NAME      ${PERMISSION_PRESET_NAMES.join(', ')}
    --allow-network, --allow-read PATH, --allow-write PATH   widen the sandbox for this run
    --allow-command "WORDS" commands that start so may run, and have the network if they ask
    --allow-host HOST       web_fetch may read this host (https://, unless given), even a private one
    --allow-tool NAME       calls of this tool need no approval to run
    --trust-project         load the project's own configuration for this run`

type Values = ReturnType<typeof parseOptions<typeof GRANT_OPTIONS>>['values']

export function chosenPreset({ permissions }: Values): PermissionPreset | undefined {
  const preset = PERMISSION_PRESET_NAMES.find((name) => name === permissions)
  if (preset || permissions === undefined) return preset
  throw usageError(`--permissions takes one of: ${PERMISSION_PRESET_NAMES.join(', ')}.`)
}

/** None of this is stored, so a resumed session does not have it. */
export async function grantInAdvance({ approvals, trust }: Context, values: Values, project: string): Promise<void> {
  const rules: Rule[] = values['allow-network'] ? [{ need: { kind: 'network' } }] : []
  for (const access of ['read', 'write'] as const) {
    for (const given of values[`allow-${access}`] ?? []) {
      if (!given) throw usageError(`--allow-${access} needs a path.`)
      rules.push({
        need: { kind: 'path', path: realPath(path.resolve(given.replace(/^~(?=$|[\\/])/, os.homedir))), access },
      })
    }
  }
  for (const command of values['allow-command'] ?? []) {
    const prefix = await approvals.prefixOf(command)
    rules.push({ need: { kind: 'call' }, prefix }, { need: { kind: 'network' }, prefix })
  }
  for (const host of values['allow-host'] ?? []) {
    const origin = URL.parse(host.includes('://') ? host : `https://${host}`)?.origin ?? ''
    if (!/^https?:[^*]*$/.test(origin))
      throw usageError('--allow-host takes one host, as in example.com or http://localhost:3000.')
    rules.push({ need: { kind: 'host', origin, private: true } })
  }
  for (const tool of values['allow-tool'] ?? []) rules.push({ need: { kind: 'call' }, tool })
  approvals.allowInAdvance(rules)

  if (values['trust-project']) trust.grantForNow(project)
  const { state, files } = trust.status(project)
  if (state === 'trusted' || files.length === 0) return
  const why = state === 'changed' ? 'has changed since you trusted it' : 'is not trusted'
  const left = printable(files.slice(0, 5).join(', '))
  console.error(`This project's configuration ${why}, and is left out (${left}). Read it, then run \`bridle trust\`.`)
}
