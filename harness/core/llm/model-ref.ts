import { BridleError } from '../errors.ts'
import type { Llm } from './llm.ts'
import type { ModelRef } from './messages.ts'
import type { ModelInfo } from './model-info.ts'

/** Only the first slash divides: many model ids contain one. */
export function parseModelRef(text: string): ModelRef {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(text) ?? []
  if (provider && id) return { provider, id }
  throw new BridleError('BAD_MODEL', `"${text}" is not provider/id, as in deepseek/deepseek-flash.`)
}

/** Throws unless the model exists and has that effort. */
export async function checkModel(llm: Llm, ref: ModelRef): Promise<ModelInfo> {
  const model = await llm.model(ref)
  const { name, efforts } = model
  if (ref.effort === undefined || efforts.includes(ref.effort)) return model
  const choice = efforts.length > 0 ? `Choose from: ${efforts.join(', ')}.` : 'It has no choice of effort.'
  throw new BridleError('BAD_MODEL', `${name} has no effort "${ref.effort}". ${choice}`)
}
