import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { composeTree, listNames } from '#core/kernel/rows'
import { scopeOf } from '#core/kernel/scope'
import { jsonSchemaOf } from '#core/tools/tools'
import { providedBy } from '../plugins/services.ts'

const labelled = (label: string, names: string[] = []): string =>
  names.length > 0 ? `; ${label} ${names.join(', ')}` : ''

function membersOf(service: object): string[] {
  const prototype = Object.getPrototypeOf(service) as object
  const names = [
    ...Object.keys(service),
    ...(prototype === Object.prototype ? [] : Object.getOwnPropertyNames(prototype)),
  ]
  return names
    .filter((name) => name !== 'constructor')
    .map((name) => (typeof Reflect.get(service, name) === 'function' ? `${name}()` : name))
}

/** Shapes and names only: a config or a service may hold a key. */
export const TOPICS = {
  rows: ({ kernel }, { scope }) =>
    [...kernel.trees]
      .filter((tree) => scope.chain.includes(scopeOf(tree.ctx)))
      .flatMap((tree) => [
        `# ${tree.source.preset ? `Preset ${tree.source.preset}` : tree.source.compose ? 'Profile' : 'Mounted'}`,
        ...[...tree.running].map(([id, { row, plugin }]) => {
          const links = labelled('needs', plugin.inject) + labelled('provides', providedBy(tree, id))
          const keys = Object.keys((plugin.config && jsonSchemaOf(plugin.config, 'input').properties) ?? {})
          return `${id}: ${row.plugin}${links}${labelled('config', keys)}`
        }),
      ]),
  services: ({ reflect: { store } }) =>
    Object.getOwnPropertySymbols(store).map(
      (key) => `${store[key]!.name}: ${membersOf(Object(store[key]!.value)).join(', ')}`,
    ),
  events: ({ events }) =>
    Object.entries(events._hooks)
      .filter(([name, hooks]) => hooks.length > 0 && !name.startsWith('internal/'))
      .map(([name, hooks]) => `${name}: ${[...new Set(hooks.map(({ ctx }) => ctx.fiber.name))].join(', ')}`),
  tools: ({ tools }, agent) =>
    tools.list(agent).map(({ name, description }) => `${name}: ${description.split('\n')[0]}`),
  presets: ({ kernel }) =>
    listNames(kernel, 'preset').map((name) => {
      try {
        const { description = '', rows } = composeTree(kernel, 'preset', name)
        return `${name}: ${description} Rows: ${rows.map(({ id }) => id).join(', ')}`
      } catch (error) {
        return `${name}: ${describeError(error).message}`
      }
    }),
} satisfies Record<string, (ctx: Context, agent: Agent) => string[]>
