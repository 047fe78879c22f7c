import { userMessage, type UserMessage } from '#core/llm/messages'
import type { ChildOutcome } from './events.ts'
import type { SubagentResult } from './subagents.ts'

export const OUTCOME_WORDS: Record<ChildOutcome, string> = {
  completed: 'finished',
  failed: 'failed',
  cancelled: 'was stopped',
  interrupted: 'was interrupted when Bridle closed',
}

/** What a parent reads of a child that has settled. The outcome is the runtime's word, whatever the child said. */
export function report(name: string, { worktree, ...result }: SubagentResult): string {
  if (worktree) return `${report(name, result)}\n\n[From Bridle] ${worktree}`
  const { outcome, error, text, output } = result
  const heading = `Subagent "${name}" ${OUTCOME_WORDS[outcome]}`
  if (outcome === 'completed') return `${heading}. Its report:\n${output === undefined ? text : JSON.stringify(output)}`
  const cause = error ? ` (${error.code}): ${error.message}` : '.'
  return `${heading}${cause} Its task is not done.${text && ` The last it said:\n${text}`}`
}

export function notice(name: string, result: SubagentResult): UserMessage {
  return userMessage(`[From Bridle, not the person] ${report(name, result)}`, {
    source: 'subagents',
    label: `${name} ${OUTCOME_WORDS[result.outcome]}`,
  })
}
