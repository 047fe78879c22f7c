import { runInNewContext } from 'node:vm'
import { BridleError, describeError } from '#core/errors'

export type Parsed = { output: unknown } | { problem: string }

/** A model writes the schema, and one of its patterns could otherwise hold up every agent. */
const TIME_LIMIT_MS = 500

export function askForJson(schema: object): string {
  return `Your final message must be one JSON value and nothing else, matching this schema:\n${JSON.stringify(schema)}`
}

/** Reads a child's answer as JSON that matches `schema`. The answer may be in a code fence. */
export async function outputParser(schema: object): Promise<(text: string) => Parsed> {
  const { Validator } = await import('@cfworker/json-schema')
  const bounded = <T>(work: () => T): T => {
    try {
      return runInNewContext('work()', { work }, { timeout: TIME_LIMIT_MS }) as T
    } catch (error) {
      throw new BridleError('BAD_SCHEMA', `The output schema cannot be used: ${describeError(error).message}`)
    }
  }
  const validator = bounded(() => new Validator(structuredClone(schema), '2020-12', false))
  return (text) => {
    let output: unknown
    try {
      output = JSON.parse(/^```\w*\n([^]*)\n```$/m.exec(text.trim())?.[1] ?? text)
    } catch (error) {
      return { problem: describeError(error).message }
    }
    const { valid, errors } = bounded(() => validator.validate(output))
    const problems = errors.slice(0, 10).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
    return valid ? { output } : { problem: problems.join(' ') }
  }
}
