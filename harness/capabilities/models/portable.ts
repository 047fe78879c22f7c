/** Forms of what a model once wrote that every provider accepts back. */

import { parseJson } from '#core/json'

export const UNSEEN_IMAGE = '[An image is left out here: this model cannot see images.]'
export const LOST_IMAGE = '[An image is left out here: it is no longer stored.]'

/** `JSON.stringify` writes a lone surrogate as an escape, which strict parsers refuse. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value)
  if (!json.includes('\\ud')) return json
  return json.replaceAll(/\\(?:ud[89a-f]..|.)/g, (escape) => (escape.length > 2 ? '\uFFFD' : escape))
}

/** A JSON object, whatever the model wrote. The call's result tells it what was wrong. */
export function portableArguments(text: string): string {
  try {
    const value = parseJson(text)
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return '{}'
    return /\\ud/i.test(text) ? wellFormedJson(value) : text
  } catch {
    return '{}'
  }
}

/** OpenAI allows 40 characters, and Anthropic only these. A hash keeps two odd ids apart. */
export function portableId(id: string): string {
  if (/^[\w-]{1,40}$/.test(id)) return id
  return `call_${process.getBuiltinModule('crypto').hash('sha256', id).slice(0, 32)}`
}

export function portableName(name: string): string {
  return name.replaceAll(/[^\w-]/g, '_').slice(0, 64)
}
