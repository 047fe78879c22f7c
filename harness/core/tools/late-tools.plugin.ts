import * as z from 'zod/mini'
import type { Agent } from '../agent/agent.ts'
import { BridleError } from '../errors.ts'
import { definePlugin } from '../kernel/plugin.ts'
import type { ToolSchema } from '../llm/messages.ts'
import type { ContextNote } from '../prompt/prompt.ts'
import { latest } from '../session/events.ts'
import { defineTool, type Tool } from './tool.ts'
import { schemaOf, USE_TOOL, useToolInput } from './tools.ts'

const SUMMARY_LENGTH = 100

const loggedHeader = latest('request/header')

const describe = ({ name, description, parameters }: ToolSchema): string =>
  `## ${name}\n${description}\nArguments: ${JSON.stringify(parameters)}`

function catalogue(tools: Tool[]): string {
  const lines = tools
    .filter(({ deferred }) => deferred)
    .map(({ name, description }) => `- ${name}: ${description.trim().split('\n')[0]!.slice(0, SUMMARY_LENGTH)}`)
  const lead = `More tools. Give ${USE_TOOL} only a name to see how one is called, then call it through ${USE_TOOL}.`
  return lines.length > 0 ? [lead, ...lines].join('\n') : ''
}

function changes(tools: Tool[], listed: ToolSchema[]): string {
  // Code Mode lists one tool, and declares the others in its own way.
  if (!listed.some(({ name }) => name === USE_TOOL)) return ''
  const known = new Set(listed.map(describe))
  const late = tools.flatMap((tool) => (tool.deferred ? [] : describe(schemaOf(tool)))).filter((one) => !known.has(one))
  const gone = listed.map(({ name }) => name).filter((name) => !tools.some((tool) => tool.name === name))
  return [
    ...(late.length > 0 ? [`These tools are new or changed. Call them through ${USE_TOOL}.`, ...late] : []),
    ...(gone.length > 0 ? [`These tools are no longer available: ${gone.join(', ')}.`] : []),
  ].join('\n\n')
}

/** An emptied note is sent too, or the model would go on believing the last one. */
function note({ session }: Agent, key: string, text: string, withdrawal: string): ContextNote[] {
  const isDue = text || session.history.some((message) => message.role === 'user' && message.key === key)
  return isDue ? [{ key, label: 'Tools', text: text || withdrawal }] : []
}

/** A session's tool list never changes, so what comes, changes or goes later is told in a message. */
export default definePlugin({
  inject: ['prompt', 'tools'],
  apply(ctx) {
    const { prompt, tools } = ctx
    const told = new WeakMap<Agent, { tools: WeakSet<Tool>; count: number; notes: ContextNote[] }>()

    tools.register(
      ctx,
      defineTool({
        name: USE_TOOL,
        description: 'Call a tool that a message announced. Without `arguments`, it shows how that tool is called.',
        input: useToolInput,
        output: z.unknown(),
        card: 'generic',
        title: ({ name }) => name,
        parallel: () => true,
        async execute({ name }, { agent }) {
          const tool = tools.get(agent, name)
          if (!tool) throw new BridleError('UNKNOWN_TOOL', `There is no tool "${name}".`)
          return `${describe(schemaOf(tool))}\nIt has not run. To run it, give \`arguments\`, even if only {}.`
        },
        render: String,
      }),
    )

    prompt.context(ctx, 'late-tools', (agent) => {
      const now = tools.list(agent)
      const last = told.get(agent)
      if (last?.count === now.length && now.every((tool) => last.tools.has(tool))) return last.notes
      const listed = agent.session.project(loggedHeader)?.tools ?? []
      const notes = [
        ...note(agent, 'more-tools', catalogue(now), 'The tools that were listed by name are no longer available.'),
        ...note(agent, 'late-tools', changes(now, listed), 'The tools are again exactly those of your tool list.'),
      ]
      told.set(agent, { tools: new WeakSet(now), count: now.length, notes })
      return notes
    })
  },
})
