import english from 'zod/v4/locales/en.js'
import * as z from 'zod/mini'
import { BridleError } from './errors.ts'

// zod/mini ships without messages: every issue would read "Invalid input".
z.config(english())

const MAX_ISSUES = 20

/** Text with something in it. A refinement, because it adds nothing to a tool's JSON Schema. */
export const nonBlank = z.string().check(z.refine((text) => text.trim() !== '', 'cannot be blank'))

/** Parses `value`, or throws `code` with `subject` and each field that is wrong. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, code: string, subject: string): T {
  let parsed: z.util.SafeParseResult<T>
  try {
    parsed = schema.safeParse(value)
  } catch (error) {
    // zod passes its issues as arguments, and a hundred thousand of them overflow the stack.
    throw error instanceof RangeError ? new BridleError(code, `${subject}: too many of its values are wrong`) : error
  }
  if (parsed.success) return parsed.data
  const issues = parsed.error.issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message))
  throw new BridleError(code, `${subject}: ${issues.join('; ')}`)
}
