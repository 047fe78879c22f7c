import * as z from 'zod/mini'
import { textOf, type ContentBlock, type ToolCallBlock } from '#core/llm/messages'
import type { SessionEventMap } from '#core/session/events'
import type { CardKind, CardView, DiffHunk } from '#core/tools/cards'

export interface Outcome {
  content: ContentBlock[]
  failed?: boolean
  /** What an edit changed, if the log says. */
  diff?: { created: boolean; hunks: DiffHunk[] }
}

/** The other agents' tools, by name. */
const CARDS: [RegExp, CardKind][] = [
  [/^(bash|pwsh|powershell|shell|shell_command|exec_command)$/i, 'terminal'],
  [/^(edit|multiedit|write|apply_patch)$/i, 'diff'],
  [/^(read|read_image|view_image)$/i, 'read'],
  [/^(grep|glob|find|ls)$/i, 'search'],
  [/^web_?(fetch|search)$/i, 'web'],
]

/** The arguments that say most about a call, best first. */
const TITLES = ['command', 'cmd', 'pattern', 'file_path', 'path', 'url', 'query', 'description', 'message', 'input']

/** As DSH, pi, Claude Code and Codex report it, at the end or the start of the output. */
const EXIT_CODE =
  /(?:\[exit code: |Command exited with code )(\d{1,9})\]?$|^(?:Exit code:? |(?:.*\n){0,3}Process exited with code )(\d{1,9})/

export const parseJson = z.transform((json: unknown): unknown => {
  try {
    return JSON.parse(String(json))
  } catch {
    return undefined
  }
})

export function cardOf({ name, arguments: json }: ToolCallBlock): { card: CardKind; title: string } {
  const input = z.pipe(parseJson, z.record(z.string(), z.unknown())).safeParse(json).data ?? {}
  const title = TITLES.map((field) => input[field])
    .map((value) => (Array.isArray(value) ? value.filter((word) => typeof word === 'string').join(' ') : value))
    .find((value) => typeof value === 'string')
  return { card: CARDS.find(([names]) => names.test(name))?.[1] ?? 'generic', title: title?.slice(0, 500) ?? '' }
}

export function resultOf(call: ToolCallBlock, { content, failed, diff }: Outcome): SessionEventMap['tool/result'] {
  const { card, title } = cardOf(call)
  const code = card === 'terminal' ? EXIT_CODE.exec(textOf(content)) : null
  const exitCode = code ? Number(code[1] ?? code[2]) : undefined
  const count = (sign: string): number =>
    diff!.hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length
  let view: CardView | undefined
  if (exitCode !== undefined) view = { card: 'terminal', exitCode }
  else if (diff && card === 'diff' && !failed)
    view = { card, path: title, ...diff, added: count('+'), removed: count('-') }
  const errorCode = exitCode ? 'EXIT_NONZERO' : failed ? 'TOOL_FAILED' : undefined
  return { message: { role: 'tool', callId: call.id, name: call.name, content, errorCode }, view }
}
