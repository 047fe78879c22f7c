import * as z from 'zod/mini'
import type { Agent } from '../agent/agent.ts'
import { BridleError, describeError } from '../errors.ts'
import { parseJson } from '../json.ts'
import type { Context } from '../kernel/plugin.ts'
import { Registry } from '../kernel/registry.ts'
import type { ToolCallBlock, ToolSchema } from '../llm/messages.ts'
import { validate } from '../validate.ts'
import { errorResult, finalize, runStages } from './pipeline.ts'
import type { Guard, Tool, ToolCall, ToolResult } from './tool.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    tools: Tools
  }
}

export type CallRequest = Omit<ToolCallBlock, 'type'> & {
  parentId?: string
  /** Fails the call without running it. */
  refusal?: BridleError
}

type Named = Pick<CallRequest, 'name' | 'arguments'>

export interface PreparedCall {
  parallel: boolean
  /** Takes the call through the pipeline and logs it. */
  run(): Promise<ToolResult>
}

const TITLE_LENGTH = 2000

/** The listed tool through which a model reaches those that its list lacks. */
export const USE_TOOL = 'use_tool'
export const useToolInput = z.object({ name: z.string(), arguments: z.optional(z.looseObject({})) })

function parseArguments({ name, arguments: text }: Named): unknown {
  try {
    return parseJson(text.trim() || '{}')
  } catch (error) {
    const problem = describeError(error).message
    throw new BridleError(
      'INVALID_ARGS',
      `The arguments are not valid JSON (${problem}). Call ${name} again with one JSON object.`,
    )
  }
}

/** A call by way of `use_tool` is a call of the tool that it names, to the pipeline and in the window. */
export function unwrap<Request extends Named>(request: Request): Request {
  if (request.name !== USE_TOOL) return request
  try {
    const { name, arguments: input } = useToolInput.parse(parseArguments(request))
    return input ? unwrap({ ...request, name, arguments: JSON.stringify(input) }) : request
  } catch {
    return request
  }
}

export function jsonSchemaOf(schema: z.ZodMiniType, io: 'input' | 'output'): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    // zod spells out the range of a safe integer, which would cost tokens in every request.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
    },
  })
  return rest
}

const knownSchemas = new WeakMap<Tool, ToolSchema>()

export function schemaOf(tool: Tool): ToolSchema {
  const { name, description, input, parameters } = tool
  if (!knownSchemas.has(tool))
    knownSchemas.set(tool, { name, description, parameters: parameters ?? jsonSchemaOf(input, 'input') })
  return knownSchemas.get(tool)!
}

/** The tools of every scope, and the one way to call them. */
export class Tools {
  readonly #tools = new Registry<Tool>('tool')
  readonly #guards = new Registry<Guard>('guard')
  readonly #filters = new Registry<(agent: Agent, name: string) => boolean>('tool filter')

  register(ctx: Context, tool: Tool): () => Promise<void> {
    return this.#tools.add(ctx, tool.name, tool)
  }

  guard(ctx: Context, guard: Guard): () => Promise<void> {
    // Unnamed, so that no scope can shadow another's guard.
    return this.#guards.add(ctx, crypto.randomUUID(), guard)
  }

  /** To an agent, a tool that `isHidden` is one that does not exist. */
  hide(ctx: Context, isHidden: (agent: Agent, name: string) => boolean): () => Promise<void> {
    return this.#filters.add(ctx, crypto.randomUUID(), isHidden)
  }

  isHidden(agent: Agent, name: string): boolean {
    return !this.#shownTo(agent)(name)
  }

  get(agent: Agent, name: string): Tool | undefined {
    return this.isHidden(agent, name) ? undefined : this.#tools.get(name, agent.scope)
  }

  /** Sorted, so that the order in which plugins load never changes a request. */
  list(agent: Agent): Tool[] {
    const isShown = this.#shownTo(agent)
    const shown = [...this.#tools.visible(agent.scope).values()].filter(({ name }) => isShown(name))
    return shown.sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  #shownTo(agent: Agent): (name: string) => boolean {
    const filters = [...this.#filters.visible(agent.scope).values()]
    return (name) => !filters.some((isHidden) => isHidden(agent, name))
  }

  schemas(agent: Agent): ToolSchema[] {
    return this.list(agent).flatMap((tool) => (tool.deferred ? [] : schemaOf(tool)))
  }

  prepare(agent: Agent, asked: CallRequest, signal: AbortSignal): PreparedCall {
    const request = unwrap(asked)
    const { id, name, parentId } = request
    const { session, scope } = agent
    const tool = this.get(agent, name)
    const logCall = (title: string): void => {
      const origin = (parentId || request !== asked) && { parentId, arguments: request.arguments }
      session.append('tool/call', {
        callId: id,
        name,
        card: tool?.card ?? 'generic',
        title: title.slice(0, TITLE_LENGTH),
        ...origin,
      })
    }
    const logResult = (raw: ToolResult): ToolResult => {
      const result = { ...raw, content: finalize(raw.content) }
      const { content, errorCode, view } = result
      const message = { role: 'tool', callId: id, name: asked.name, content, errorCode } as const
      session.append('tool/result', { message, view, parentId })
      return result
    }
    try {
      if (request.refusal) throw request.refusal
      if (!tool) {
        const known = this.list(agent).map((each) => each.name)
        throw new BridleError('UNKNOWN_TOOL', `There is no tool "${name}". The tools are: ${known.join(', ')}.`)
      }
      const input = validate(tool.input, parseArguments(request), 'INVALID_ARGS', `Invalid arguments for ${name}`)
      const title = tool.title(input)
      const progress = (text: string): void => session.stream({ stream: id, kind: 'output', text })
      const call: ToolCall = { id, agent, tool, input, parentId, signal, progress }
      const run = async (): Promise<ToolResult> => {
        logCall(title)
        const result = logResult(await runStages(call, () => this.#guards.visible(scope).values()))
        scope.emit('tools/result', call, result)
        return result
      }
      return { parallel: tool.parallel?.(input) ?? false, run }
    } catch (error) {
      const run = async (): Promise<ToolResult> => {
        logCall('')
        return logResult(errorResult(error))
      }
      return { parallel: true, run }
    }
  }
}
