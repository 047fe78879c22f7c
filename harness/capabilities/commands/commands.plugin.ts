import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import type { Command, Commands } from './commands.ts'

const INVOCATION = /^\/([\p{L}\p{N}_:.-]+)(?:\s+(.*))?$/su

export default definePlugin({
  inject: ['sessions'],
  apply(ctx) {
    ctx.sessions.define(ctx, ['command/output'], { ignorable: true })
    const registered = new Registry<Command>('command')
    const sources = new Registry<Parameters<Commands['source']>[2]>('command source')
    const commands: Commands = {
      register: (owner, command) => registered.add(owner, command.name, command),
      source: (owner, name, find) => sources.add(owner, name, find),

      async list(place) {
        const found = await Promise.all([...sources.visible(place.scope).values()].map(async (find) => find(place)))
        const all = [...found.flat(), ...registered.visible(place.scope).values()]
        const byName = new Map(all.map((command) => [command.name, command]))
        return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
      },

      async run(agent, text) {
        const [, name, input = ''] = INVOCATION.exec(text.trim()) ?? []
        if (!name) return undefined
        const known = await commands.list(agent)
        const command = known.find((each) => each.name.toLowerCase() === name.toLowerCase())
        // "/tmp is full" is a message; "/compcat" alone is a slip.
        if (!command && input) return undefined
        if (!command) throw new BridleError('UNKNOWN_COMMAND', `There is no command /${name}. /help lists them.`)
        const output = await command.run(agent, input)
        if (!output) return {}
        agent.session.append('command/output', { name: command.name, output })
        return { output }
      },
    }
    ctx.provide('commands', commands)

    commands.register(ctx, {
      name: 'help',
      description: 'List the commands',
      run: async (agent) =>
        (await commands.list(agent))
          .map(({ name, hint, description }) => `/${name}${hint ? ` ${hint}` : ''}: ${description}`)
          .join('\n'),
    })
  },
})
