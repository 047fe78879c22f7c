import path from 'node:path'
import picomatch from 'picomatch'
import { plainCommands } from '#capabilities/approvals/commands'
import { textOf } from '#core/llm/messages'
import type { ToolCall, ToolResult } from '#core/tools/tool'
import type { Hook } from './config.ts'

type Fields = Record<string, unknown>

/** Claude Code's name for each tool, then other names that a matcher may use. */
const NAMES: Record<string, string[]> = {
  bash: ['Bash'],
  read: ['Read'],
  write: ['Write', 'apply_patch'],
  edit: ['Edit', 'MultiEdit', 'apply_patch'],
  glob: ['Glob'],
  grep: ['Grep'],
  subagent: ['Agent', 'Task', 'spawn_agent'],
  todo: ['TodoWrite', 'update_plan'],
  web_fetch: ['WebFetch'],
  web_search: ['WebSearch'],
  ask: ['AskUserQuestion'],
  plan: ['ExitPlanMode'],
}
const EDITOR_KINDS: Fields = { view: 'read', create: 'write' }

/** A guard on commands or edits must also see those that come through a terminal or the minimal preset's editor. */
function kindOf({ tool, input }: ToolCall): string {
  const { command, input: typed } = input as Fields
  if (tool.card === 'terminal' && (command || typed)) return 'bash'
  return tool.name === 'str_replace_editor' ? ((EDITOR_KINDS[command as string] as string) ?? 'edit') : tool.name
}

/** Each field that Claude Code names differently, and ours. */
function renamings(call: ToolCall): [theirs: string, ours: string][] {
  const kind = kindOf(call)
  if (kind === 'bash')
    return [
      ['run_in_background', 'background'],
      ['command', 'command' in (call.input as Fields) ? 'command' : 'input'],
    ]
  const inEditor = { content: 'file_text', old_string: 'old_str', new_string: 'new_str' }
  const more = call.tool.name === 'str_replace_editor' ? Object.entries(inEditor) : []
  return ['read', 'write', 'edit'].includes(kind) ? [['file_path', 'path'], ...more] : []
}

function claudeInput(call: ToolCall): Fields {
  const input = { ...(call.input as Fields) }
  for (const [theirs, ours] of renamings(call)) {
    const value = input[ours]
    delete input[ours]
    input[theirs] = ours === 'path' ? path.resolve(call.agent.cwd, value as string) : value
  }
  if (kindOf(call) === 'bash' && typeof input.timeout === 'number') input.timeout *= 1000
  return input
}

function patchOf(
  kind: string,
  { file_path: file, content, old_string: before, new_string: after }: Fields,
  cwd: string,
): string {
  const marked = (mark: string, text: unknown): string[] =>
    typeof text === 'string'
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : []
  const name = path.relative(cwd, file as string)
  const body =
    kind === 'write'
      ? [`*** Add File: ${name}`, ...marked('+', content)]
      : [`*** Update File: ${name}`, '@@', ...marked('-', before), ...marked('+', after)]
  return ['*** Begin Patch', ...body, '*** End Patch'].join('\n')
}

const isPatch = (hook: Hook, call: ToolCall): boolean => hook.isCodex && /^(write|edit)$/.test(kindOf(call))

export function namesOf(hook: Hook, call: ToolCall): string[] {
  return [...(NAMES[kindOf(call)] ?? []), ...(isPatch(hook, call) ? ['Edit', 'Write'] : []), call.tool.name]
}

export function callFields(hook: Hook, call: ToolCall): Fields {
  const [kind, input] = [kindOf(call), claudeInput(call)]
  const named = isPatch(hook, call)
    ? { tool_name: 'apply_patch', tool_input: { command: patchOf(kind, input, call.agent.cwd) } }
    : { tool_name: NAMES[kind]?.at(hook.isCodex && kind !== 'bash' ? -1 : 0) ?? kind, tool_input: input }
  return { ...named, tool_use_id: call.id }
}

export function responseOf(hook: Hook, call: ToolCall, { content, output }: ToolResult): unknown {
  const text = textOf(content)
  if (call.tool.name.startsWith('mcp__')) return output
  if (hook.isCodex) return text
  if (kindOf(call) === 'bash') return { stdout: text, stderr: '', interrupted: false }
  const filePath = claudeInput(call).file_path
  return filePath ? { ...(output as Fields), filePath, success: true } : (output ?? text)
}

/** Our input for a hook's `updatedInput`. It is laid over the old one, whose other fields the hook may not know. */
export function inputFrom(hook: Hook, call: ToolCall, updated: Fields): Fields {
  if (isPatch(hook, call)) throw new Error('A hook cannot rewrite a patch.')
  const ours = new Map(renamings(call))
  const renamed = Object.fromEntries(Object.entries(updated).map(([name, value]) => [ours.get(name) ?? name, value]))
  if (kindOf(call) === 'bash' && typeof renamed.timeout === 'number') renamed.timeout /= 1000
  return { ...(kindOf(call) === 'bash' || ours.size > 0 ? (call.input as Fields) : {}), ...renamed }
}

/** A hook's `if`, such as `Bash(git push *)` or `Edit(*.ts)`. Where that cannot be told, the hook runs. */
export async function meetsCondition(hook: Hook, call: ToolCall): Promise<boolean> {
  const [, name, pattern] = /^\s*([\w-]+)(?:\((.*)\))?\s*$/s.exec(hook.if ?? '') ?? []
  if (!name) return true
  const names = namesOf(hook, call)
  if (!names.includes(name) && !(name === 'Edit' && names.includes('Write'))) return false
  const { command, file_path: file } = claudeInput(call)
  if (!pattern) return true
  if (typeof file === 'string') {
    const relative = path.relative(call.agent.cwd, file).replaceAll(path.sep, '/')
    return (
      /^(~|\/\/)/.test(pattern) || picomatch.isMatch(relative, `**/${pattern.replace(/^\.?\//, '')}`, { dot: true })
    )
  }
  const commands = typeof command === 'string' ? await plainCommands(command, 'bash') : undefined
  const literal = pattern.replaceAll(/[^\w *]/g, '\\$&').replace(/(?: |\\:)\*$/, '( *)?')
  const glob = new RegExp(`^${literal.replaceAll('*', '.*')}$`, 's')
  return commands?.some((words) => glob.test(words.join(' '))) ?? true
}
