import type { Need, Rule } from './events.ts'

/** Spells out characters that would hide or reorder part of what the person is agreeing to. */
export const visible = (text: string): string =>
  text.replaceAll(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`)

export function describeNeed(need: Need): string {
  if (need.kind === 'path') return `${need.access} ${visible(need.path)}`
  return need.kind === 'network' ? 'use the network' : 'run'
}

/** As in "`npm install …` may use the network". */
export function describeRule({ need, tool, prefix, exact }: Rule): {
  subject: string
  isCommand: boolean
  may: string
} {
  const command = prefix ? `${prefix.join(' ')} …` : exact?.script
  const subject = command ?? (tool ? `Any ${tool} call` : 'Any command or file tool')
  const place = exact?.cwd ? ` in ${visible(exact.cwd)}` : ''
  return { subject: visible(subject), isCommand: command !== undefined, may: `may ${describeNeed(need)}${place}` }
}
