import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import type * as z from 'zod/mini'
import { BridleError, describeError } from '../errors.ts'
import { validate } from '../validate.ts'

/** Reads a YAML file that people write. `empty` stands for a file that holds only comments. */
export function readYaml<T>(file: string, schema: z.ZodMiniType<T>, empty: unknown): T {
  let value: unknown
  try {
    value = parse(new TextDecoder().decode(readFileSync(file)))
  } catch (cause) {
    throw new BridleError('BAD_CONFIG', `${file}: ${describeError(cause).message}`, { cause })
  }
  return validate(schema, value ?? empty, 'BAD_CONFIG', file)
}
