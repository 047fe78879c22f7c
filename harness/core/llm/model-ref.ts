import { BridleError } from '../errors.ts'
import type { ModelRef } from './messages.ts'

/** Only the first slash divides: many model ids contain one. */
export function parseModelRef(text: string): ModelRef {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(text) ?? []
  if (provider && id) return { provider, id }
  throw new BridleError('BAD_MODEL', `"${text}" is not provider/id, as in deepseek/deepseek-flash.`)
}
