import type { ScriptedReply } from '../scripted-model.ts'

export interface StrictReply extends ScriptedReply {
  /** An error event in place of the finish. */
  streamError?: boolean
  /** The stream ends in good order, but without a finish. */
  unfinished?: boolean
  /** Reasoning comes encrypted, where the format has that. */
  redacted?: boolean
}

/** One provider's API: what it refuses, and how it streams. */
export interface WireFormat<Body = never> {
  /** Throws a `Refusal` for a request that the real API would refuse. */
  check(body: Body, headers: Record<string, unknown>): void
  /** The frames up to the finish, and those that finish. */
  frames(reply: StrictReply, body: Body, inputTokens: number): { opening: string[]; ending: string[] }
  errorBody(message: string): object
  errorFrame: string
  overflow(tokens: number, window: number): string
}

export class Refusal extends Error {}

export function demand(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Refusal(problem)
}

export const NAME_PATTERN = /^[a-zA-Z0-9_-]{1,128}$/

/** Parses as strictly as the providers' servers do: a lone surrogate is an error. */
export function parseStrictly(json: string): unknown {
  try {
    return JSON.parse(json, (key, value) => {
      demand(key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed()), 'lone surrogate')
      return value
    })
  } catch (error) {
    throw new Refusal(`The body is not valid JSON: ${(error as Error).message}`)
  }
}

export function pieces(whole = '', size = Infinity): string[] {
  const parts: string[] = []
  for (let at = 0; at < whole.length; at += size) parts.push(whole.slice(at, at + size))
  return parts
}

export const argumentsOf = ({ rawArguments, args = {} }: NonNullable<StrictReply['calls']>[number]) =>
  rawArguments ?? JSON.stringify(args)
