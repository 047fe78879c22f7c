import * as z from 'zod/mini'
import type { ProgramResult } from './code.ts'

const MAX_CHARS = 30_000

export const programResult = z.object({
  printed: z.string(),
  returned: z.optional(z.string()),
  error: z.optional(z.object({ code: z.string(), message: z.string() })),
})

function shorten(text: string): string {
  if (text.length <= MAX_CHARS) return text
  const note = `\n[${text.length - MAX_CHARS} characters left out. Print less, or write it to a file.]\n`
  return text.slice(0, MAX_CHARS / 2) + note + text.slice(-MAX_CHARS / 2)
}

export function renderResult({ printed, returned, error }: ProgramResult): string {
  return [shorten(printed.trimEnd()), returned && shorten(returned), error?.message].filter(Boolean).join('\n')
}
