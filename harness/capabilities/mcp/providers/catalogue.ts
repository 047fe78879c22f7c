import type { Client, ContentBlock as McpBlock, RequestOptions } from '@modelcontextprotocol/client'
import * as z from 'zod/mini'
import type { Attachments } from '#capabilities/attachments/attachments'
import { clip } from '#capabilities/compaction/tokens'
import { describeError } from '#core/errors'
import { textBlocks, type ContentBlock } from '#core/llm/messages'
import { defineTool, type Tool } from '#core/tools/tool'
import { validate } from '#core/validate'
import type { Catalogue } from '../mcp.ts'
import type { Entry } from './config.ts'
import { legalNames, MAX_NAME } from './names.ts'

const MAX_PAGES = 100
const MAX_DESCRIPTION = 2048
const MAX_SCHEMA = 100_000
const RESULT_TOKENS = 25_000

/** The library would refuse the whole list for one bad tool. */
const Page = z.object({ tools: z.array(z.unknown()), nextCursor: z.nullish(z.string()) })
const Listed = z.object({
  name: z.string(),
  description: z.nullish(z.string()),
  inputSchema: z.looseObject({ type: z.optional(z.literal('object')) }),
  annotations: z.nullish(z.object({ readOnlyHint: z.optional(z.unknown()) })),
})

const typeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'])
const inner = z.lazy((): z.ZodMiniType => z.union([z.boolean(), Plain]))
const numbers = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
]
/** One schema that a provider rejects would fail every request of the session, so only plain ones are listed. */
const Plain: z.ZodMiniType = z
  .partial(
    z.strictObject({
      ...Object.fromEntries(numbers.map((key) => [key, z.number()])),
      ...Object.fromEntries(['title', 'description', 'format', 'pattern'].map((key) => [key, z.string()])),
      type: z.union([typeName, z.array(typeName)]),
      properties: z.record(z.string().check(z.regex(/^[\w.-]{1,64}$/)), inner),
      required: z.array(z.string()),
      additionalProperties: inner,
      propertyNames: inner,
      items: inner,
      anyOf: z.array(inner),
      enum: z.array(z.unknown()),
      examples: z.array(z.unknown()),
      const: z.unknown(),
      default: z.unknown(),
    }),
  )
  .check(z.refine(({ type, items }) => type !== 'array' || items !== undefined))

const Output = z.object({
  content: z.array(
    z.union([
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('image'), attachment: z.string(), mediaType: z.string() }),
    ]),
  ),
  structuredContent: z.optional(z.unknown()),
  isError: z.boolean(),
})

export type Ask = <T>(work: (client: Client, options: RequestOptions) => Promise<T>, signal?: AbortSignal) => Promise<T>

export function blocksOf(attachments: Attachments, content: McpBlock[]): Promise<ContentBlock[]> {
  async function convert(block: McpBlock): Promise<ContentBlock> {
    const text = (words: string): ContentBlock => ({ type: 'text', text: words })
    if (block.type === 'text') return text(block.text)
    if (block.type === 'resource_link') return text(`Resource ${block.uri}: ${block.description ?? block.name}`)
    const part = block.type === 'resource' ? block.resource : block
    if ('text' in part) return text(`${part.uri}:\n${part.text}`)
    const bytes = Buffer.from('blob' in part ? part.blob : part.data, 'base64')
    if (part.mimeType?.startsWith('text/')) return text(bytes.toString())
    const image = await attachments.image(bytes).catch(() => undefined)
    return image ?? text(`[${bytes.length} bytes of ${part.mimeType ?? 'binary data'}, which cannot be shown]`)
  }
  return Promise.all(content.map(convert))
}

/** Programs get all of a result. The model gets what fits, however many blocks it comes in. */
function bounded(content: ContentBlock[]): ContentBlock[] {
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')
  const clipped = clip(text, RESULT_TOKENS, '; ask for less')
  return clipped === text ? content : [...textBlocks(clipped), ...content.filter(({ type }) => type !== 'text')]
}

function toolOf(listed: z.infer<typeof Listed>, name: string, ask: Ask, attachments: Attachments): Tool {
  const { $schema: _, ...schema } = listed.inputSchema
  if (JSON.stringify(schema).length > MAX_SCHEMA)
    throw new Error(`left out: its schema is over ${MAX_SCHEMA} characters`)
  const parameters = { properties: {}, ...schema, type: 'object' }
  const readOnly = listed.annotations?.readOnlyHint === true
  return defineTool({
    name,
    description: (listed.description || listed.name).slice(0, MAX_DESCRIPTION).toWellFormed(),
    // The server checks its own arguments.
    input: z.looseObject({}),
    parameters,
    deferred: 'anyOf' in schema || 'enum' in schema || !Plain.safeParse(parameters).success,
    output: Output,
    card: 'generic',
    readOnly,
    writesFiles: !readOnly,
    timeoutMs: Infinity,
    title: (input) =>
      Object.values(input)
        .filter((value) => typeof value !== 'object')
        .join(' '),
    parallel: () => readOnly,
    async execute(input, call) {
      const onprogress: RequestOptions['onprogress'] = ({ progress, total, message }) =>
        call.progress(`${message ?? (total ? `${progress} of ${total}` : progress)}\n`)
      const {
        content,
        structuredContent,
        isError = false,
      } = await ask(
        (client, options) => client.callTool({ name: listed.name, arguments: input }, { ...options, onprogress }),
        call.signal,
      )
      return { content: await blocksOf(attachments, content), structuredContent, isError }
    },
    render: ({ content, structuredContent }) =>
      bounded(content.length > 0 ? content : textBlocks(JSON.stringify(structuredContent) ?? '')),
    failure: ({ isError }) => (isError ? 'MCP_TOOL_ERROR' : undefined),
  })
}

export async function readCatalogue(
  client: Client,
  { entry, ask, attachments, timeout }: { entry: Entry; ask: Ask; attachments: Attachments; timeout: number },
): Promise<Catalogue & { warnings: string[] }> {
  const { prefix, config } = entry
  const offers = client.getServerCapabilities() ?? {}
  const warnings: string[] = []
  const written = new Map<string, unknown>()
  for (let pages = 0, cursor; offers.tools && (pages === 0 || cursor) && pages < MAX_PAGES; pages++) {
    const page: z.infer<typeof Page> = await client.request({ method: 'tools/list', params: { cursor } }, Page, {
      timeout,
    })
    for (const tool of page.tools) written.set(String((tool as { name?: unknown } | null)?.name), tool)
    cursor = page.nextCursor
  }
  const legal = (names: string[]): Map<string, string> => legalNames(names, MAX_NAME - prefix.length)
  const tools = [...legal([...written.keys()])].flatMap(([own, name]) => {
    if (config!.disabled_tools.includes(own) || config!.enabled_tools?.includes(own) === false) return []
    try {
      return toolOf(validate(Listed, written.get(own), 'BAD_SCHEMA', 'left out'), prefix + name, ask, attachments)
    } catch (error) {
      warnings.push(`The tool ${own} is ${describeError(error).message}`)
      return []
    }
  })
  const listed =
    offers.prompts &&
    (await client
      .listPrompts(undefined, { timeout })
      .catch(() => void warnings.push('Its prompts could not be listed.')))
  const { prompts = [] } = listed ?? {}
  const commandNames = legal(prompts.map(({ name }) => name))
  return {
    tools,
    prompts: new Map(prompts.map((prompt) => [prefix + commandNames.get(prompt.name)!, prompt])),
    instructions: client.getInstructions()?.slice(0, MAX_DESCRIPTION),
    hasResources: !!offers.resources,
    warnings,
  }
}

export async function readResource(
  ask: Ask,
  attachments: Attachments,
  uri: string | undefined,
  signal: AbortSignal,
): Promise<ContentBlock[]> {
  if (uri) {
    const { contents } = await ask((client, options) => client.readResource({ uri }, options), signal)
    return bounded(
      await blocksOf(
        attachments,
        contents.map((resource) => ({ type: 'resource', resource })),
      ),
    )
  }
  const { resources } = await ask((client, options) => client.listResources(undefined, options), signal)
  // Many servers with resources do not know this request.
  const templates = await ask((client, options) => client.listResourceTemplates(undefined, options), signal).catch(
    () => undefined,
  )
  const all = [
    ...resources,
    ...(templates?.resourceTemplates.map((each) => ({ ...each, uri: each.uriTemplate })) ?? []),
  ]
  return bounded(textBlocks(all.map((each) => `${each.uri}: ${each.description ?? each.name}`).join('\n')))
}
