import * as z from 'zod/mini'
import type { ContentBlock, ReplyBlock, Usage } from '#core/llm/messages'
import { MAX_BLOCKS } from '../event-schemas.ts'

/** A field that a row can do without. */
export const maybe = <T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T | undefined> =>
  z.catch(z.optional(schema), undefined)

export const maybeText = maybe(z.string())
export const tokens = z.catch(z.number().check(z.nonnegative()), 0)

/** An id that is safe in a glob. */
export const plainId = maybe(z.string().check(z.regex(/^[\w-]{1,100}$/)))

/** From an ISO date or from milliseconds. */
export const timeOf = (value: unknown): number | undefined =>
  (typeof value === 'string' ? Date.parse(value) : typeof value === 'number' ? value : 0) || undefined

export const usageOf = (input: number, output: number, cacheRead: number, cacheWrite: number): Usage => ({
  input,
  output,
  cacheRead,
  cacheWrite,
})

const block = z.looseObject({ type: z.string(), text: maybeText })

export type Block = z.infer<typeof block>

/** A list of blocks, for which a string stands for one of text. */
export const blocks = z.pipe(
  z.transform((value: unknown) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value)),
  z.array(block).check(z.maxLength(MAX_BLOCKS)),
)

const string = z.string()

export const textOrNote = ({ type, text }: Block): ContentBlock => ({
  type: 'text',
  text: text ?? `[Left out of the import: ${type.slice(0, 40)}]`,
})

export const base64 = (data: unknown): Buffer => Buffer.from(string.parse(data), 'base64')

export const reasoning = (text: unknown): ReplyBlock[] =>
  text ? [{ type: 'reasoning', text: string.parse(text) }] : []

export function toolCall(id: unknown, name: unknown, input: unknown): ReplyBlock {
  const json = typeof input === 'string' ? input : JSON.stringify(input ?? {})
  return { type: 'tool-call', id: string.parse(id), name: string.parse(name), arguments: json }
}
