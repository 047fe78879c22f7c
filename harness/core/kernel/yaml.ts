import { readFileSync, statSync } from 'node:fs'
import { parse } from 'yaml'
import type * as z from 'zod/mini'
import { BridleError, describeError } from '../errors.ts'
import { parseJson } from '../json.ts'
import { validate } from '../validate.ts'

/** The build parses the shipped files, which saves a seventh of start-up. Keyed by text, it cannot be out of date. */
const shipped = new Map<string, string>(import.meta.env.SHIPPED_YAML as [string, string][] | undefined)
/** The parser takes hundreds of bytes of memory for each byte of a dense file. */
const MAX_BYTES = 256 * 1024

/** Reads a YAML file that people write. `empty` stands for a file that holds only comments. */
export function readYaml<T>(file: string, schema: z.ZodMiniType<T>, empty: unknown): T {
  let value: unknown
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_BYTES / 1024} KB`)
    const text = new TextDecoder().decode(readFileSync(file))
    value = JSON.parse(shipped.get(text) ?? 'null') ?? parse(text)
    // An alias can make a value that holds itself.
    if (!shipped.has(text)) parseJson(JSON.stringify(value ?? null))
  } catch (cause) {
    throw new BridleError('BAD_CONFIG', `${file}: ${describeError(cause).message}`, { cause })
  }
  return validate(schema, value ?? empty, 'BAD_CONFIG', file)
}
