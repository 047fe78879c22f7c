import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Shell } from '#capabilities/shell/shell'
import type { Tool } from '#core/tools/tool'
import { isInside, realPath } from '#native-sandbox/paths'
import { plainCommands } from './commands.ts'
import type { Need, Rule } from './events.ts'

/** Only for these is a rule offered that takes any further arguments: `rm build …` or `npx …` would mean anything. */
const PROGRAMS = /^(npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go|git|bundle|gem|composer|dotnet|mvn|gradle|swift)$/
const SUBCOMMANDS =
  /^(install|i|ci|add|update|upgrade|outdated|audit|view|info|sync|lock|restore|get|fetch|pull|clone|build|check|test|status|diff|log|show|commit)$/

/** A call, as rules see it. */
export interface Subject {
  tool: string
  /** It runs something that no rule can name, such as keys typed into a terminal. */
  isOpaque: boolean
  exact?: Rule['exact']
  /** Absent unless the script is plain and stays in the project. */
  commands?: string[][]
}

/** Leaves out what only moves about in the project or trims output. */
function commandsThatMatter(commands: string[][], project: string, cwd: string): string[][] | undefined {
  // A `cd` can fail, or sit in a pipeline, so later commands may run in any of these.
  let folders = [cwd]
  const kept: string[][] = []
  for (const words of commands) {
    const text = words.join(' ')
    if (words.length === 2 && /^cd [^-~]/.test(text) && !text.includes('..') && folders.length < 16) {
      folders = folders.flatMap((folder) => [folder, realPath(path.resolve(folder, words[1]!))])
    } else if (!/^(head|tail)$/.test(words[0]!) || !/^\w+( -n ?\d+| -\d+)?$/.test(text)) kept.push(words)
  }
  return kept.length > 0 && folders.every((folder) => isInside(project, folder)) ? kept : undefined
}

export async function subjectOf(
  { tool, input, agent }: { tool: Pick<Tool, 'name' | 'card'>; input: unknown; agent: { cwd: string } },
  dialect: Shell['dialect'],
): Promise<Subject> {
  if (tool.card !== 'terminal') return { tool: tool.name, isOpaque: false }
  const { command, cwd = '.', input: typed, id } = input as Record<string, string | undefined>
  if (!command || typed || id) return { tool: tool.name, isOpaque: true }
  const folder = realPath(path.resolve(agent.cwd, cwd))
  const commands = await plainCommands(command, dialect)
  return {
    tool: tool.name,
    isOpaque: false,
    exact: { script: command.trim(), cwd: path.relative(agent.cwd, folder) },
    commands: commands && commandsThatMatter(commands, agent.cwd, folder),
  }
}

function meets(held: Need, need: Need): boolean {
  // Leave to run a command where the sandbox is weak does not answer a hook that asks about it for another reason.
  if (held.kind === 'call') return need.kind === 'call' && (held.reason ?? need.reason) === need.reason
  // The same path only: one beneath it may be protected in its own right.
  if (held.kind === 'path') {
    return need.kind === 'path' && held.path === need.path && (held.access === 'write' || need.access === 'read')
  }
  if (held.kind === 'host') {
    return need.kind === 'host' && held.origin === need.origin && (held.private || !need.private)
  }
  return held.kind === need.kind
}

/** The rules that together meet the need for all that the call runs, if there are such. */
export function coveringRules(rules: Rule[], subject: Subject, need: Need): Rule[] | undefined {
  const fitting = rules.filter((rule) => (rule.tool ?? subject.tool) === subject.tool && meets(rule.need, need))
  const whole = fitting.find(({ prefix, exact }) => !prefix && (!exact || isDeepStrictEqual(exact, subject.exact)))
  if (whole) return [whole]
  const each = subject.commands?.map((words) =>
    fitting.find(({ prefix }) => prefix?.every((word, index) => word === words[index])),
  )
  return each?.every((rule) => rule !== undefined) ? each : undefined
}

function withoutReason(need: Need): Need {
  if (need.kind === 'path') return { kind: 'path', path: need.path, access: need.access }
  if (need.kind === 'host') return { kind: 'host', origin: need.origin, ...(need.private && { private: true }) }
  return need.kind === 'call' ? need : { kind: need.kind }
}

/** The narrowest rules that would spare the person this question next time. */
export function proposeRules({ tool, isOpaque, exact, commands }: Subject, needs: Need[]): Rule[] {
  if (isOpaque) return []
  const prefixes = commands?.map((words) => words.slice(0, 2))
  // With a path at stake, other arguments could do other things to it.
  const byPrefix =
    needs.every((need) => need.kind !== 'path') &&
    prefixes?.every(([program = '', subcommand = '']) => PROGRAMS.test(program) && SUBCOMMANDS.test(subcommand))
  return needs.map(withoutReason).flatMap((need): Rule[] => {
    if (byPrefix) return [...new Set(prefixes!.map(String))].map((words) => ({ need, tool, prefix: words.split(',') }))
    if (exact) return [{ need, tool, exact }]
    return [need.kind === 'path' ? { need } : { need, tool }]
  })
}
