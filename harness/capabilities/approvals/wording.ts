import type { Need, PermissionPreset, Rule } from './events.ts'

export const PRESET_WORDING: Record<PermissionPreset, { label: string; description: string }> = {
  'read-only': { label: 'Read only', description: 'Looks, and asks before it changes anything.' },
  careful: { label: 'Careful', description: 'Asks before every command and change.' },
  standard: { label: 'Project only', description: 'Asks for the network and for other paths.' },
  unattended: { label: 'Unattended', description: 'Refuses what would need your approval.' },
  'full-access': { label: 'No sandbox', description: 'Can do all that you can, without asking.' },
}

/** Spells out characters that would hide or reorder part of what the person is agreeing to. */
export const visible = (text: string): string =>
  text.replaceAll(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`)

export function describeNeed(need: Need): string {
  if (need.kind === 'path') return `${need.access} ${visible(need.path)}`
  if (need.kind === 'host') return `fetch from ${need.private ? 'the private address ' : ''}${need.origin}`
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
  // Another agent's requests come under the name `AGENT:KIND`.
  const outside = tool?.includes(':') ? ` outside the sandbox, for ${tool.split(':')[0]}` : ''
  const may = `may ${describeNeed(need)}${place}${outside}`
  return { subject: visible(subject), isCommand: command !== undefined, may }
}
