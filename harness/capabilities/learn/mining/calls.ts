import path from 'node:path'
import type { Mask } from '#capabilities/secrets/mask'
import type { SessionEventMap } from '#core/session/events'
import { isPlain, normalize, onlyLooks, shapeOf } from './commands.ts'
import { markOf } from './marks.ts'
import { holdsSecret, type Provenance } from './screen.ts'

/** What a call did. All of it comes from its arguments, and none from its output. */
export interface Action {
  /** `look` is a command that changes nothing. `tool` is a search or an MCP tool. */
  kind: 'command' | 'look' | 'read' | 'edit' | 'tool'
  /** The command, the path in the project or the tool's name. Absent if it must not be proposed. */
  text?: string
  /** The same for calls that differ only in an argument. */
  mark: string
  /** The JSON of a search's arguments, or of what a command was given besides itself. */
  options?: string
  /** The mark of what an edit wrote. */
  change?: string
}

export interface Surroundings {
  /** The folders that stood for the project in this session. */
  roots: string[]
  mask: Mask
  provenance: Provenance
}

const PLAIN_PATH = /^[\p{L}\p{N}_.][\p{L}\p{N}_./-]{0,120}$/u
const PRINTS_A_FILE = /^(?:cat|sed -n '?[\d,]+p'?) ([^\s*-]\S*)$/
const NOT_THE_PROJECTS_OWN = /(^|\/)(\.\.|\.env[^/]*|\.git|node_modules)(\/|$)/

function onFile(kind: 'read' | 'edit', file: string, { roots, mask }: Surroundings): Action {
  const root = roots.find((folder) => file.startsWith(folder) && /[\\/]/.test(file.charAt(folder.length)))
  const text = path.posix.normalize((root ? file.slice(root.length + 1) : file).replaceAll('\\', '/'))
  const isFit = PLAIN_PATH.test(text) && !NOT_THE_PROJECTS_OWN.test(text) && !holdsSecret(text, mask)
  return { kind, mark: markOf(`${kind} ${text}`), text: isFit ? text : undefined }
}

function onCommand(title: string, input: Record<string, unknown>, around: Surroundings): Action {
  const { cwd, request, background, timeout } = input
  const moves = typeof cwd === 'string' && cwd !== '.' && !around.roots.includes(cwd)
  const text = normalize(moves ? `cd ${cwd} && ${title}` : title, around.roots)
  const printed = PRINTS_A_FILE.exec(text)?.[1]
  if (printed) return onFile('read', printed, around)
  const kind = onlyLooks(text) ? 'look' : 'command'
  // Not even the hash of a secret is kept.
  if (holdsSecret(text, around.mask)) return { kind, mark: markOf('withheld') }
  const given = JSON.stringify({
    request: (request as { network?: unknown } | undefined)?.network ? { network: true } : undefined,
    background: background ? true : undefined,
    timeout: typeof timeout === 'number' && timeout > 120 ? timeout : undefined,
  })
  const isFit = isPlain(text) && !around.provenance.isCopiedCommand(text)
  const options = given === '{}' ? undefined : given
  return { kind, mark: markOf(shapeOf(text) + given.replace(/\d+/, '')), text: isFit ? text : undefined, options }
}

/** Nothing, for a call that no miner has a use for. */
export function actionOf(
  { name, card, title }: SessionEventMap['tool/call'],
  input: Record<string, unknown>,
  around: Surroundings,
): Action | undefined {
  if (!title) return undefined
  if (card === 'terminal') return name === 'terminal' ? undefined : onCommand(title, input, around)
  if (card === 'read') return onFile('read', title, around)
  if (card === 'diff') {
    const written = input.new_string ?? input.content ?? JSON.stringify(input)
    return { ...onFile('edit', title, around), change: markOf(JSON.stringify(written)) }
  }
  if (/^mcp__[\w-]{1,100}$/.test(name)) return { kind: 'tool', mark: markOf(name), text: name }
  if (name !== 'grep' && name !== 'glob') return undefined
  const options = JSON.stringify(input)
  const pattern = String(input.pattern)
  const isProse = pattern.includes(' ') && around.provenance.isCopied(pattern)
  if (isProse || !isPlain(options) || holdsSecret(options, around.mask)) return undefined
  return { kind: 'tool', mark: markOf(name + options), text: name, options }
}
