import type { JobEnd } from '#capabilities/jobs/events'
import type { JobControl } from '#capabilities/jobs/jobs'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage, type UserMessage } from '#core/llm/messages'
import type { ToolResult } from '#core/tools/tool'
import type { Setup } from './types.ts'

const TIMEOUT_S = 1800
const TOLD_CHARS = 3000

/**
 * Runs the command as a `bash` call of the agent's, so the sandbox and the approval rules apply as they do to its own:
 * what an install runs comes from files that an agent may have written.
 */
export async function runSetup(
  { jobs, tools }: Context,
  agent: Agent,
  { command, network }: Setup,
  stop: AbortSignal,
): Promise<UserMessage> {
  const request = network ? { network, reason: 'Your set-up command for new worktrees.' } : undefined
  const call = {
    id: crypto.randomUUID(),
    name: 'bash',
    parentId: 'worktree-setup',
    arguments: JSON.stringify({ command, request, timeout: TIMEOUT_S }),
  }
  const result = await new Promise<Pick<ToolResult, 'content' | 'errorCode'>>((resolve) => {
    async function run({ signal, write }: JobControl): Promise<JobEnd> {
      const running = tools.prepare(agent, call, AbortSignal.any([signal, stop])).run()
      resolve(running)
      const { content, errorCode } = await running
      write(textOf(content).replaceAll('\n', '\r\n'))
      return { status: signal.aborted ? 'stopped' : errorCode ? 'failed' : 'done' }
    }
    jobs.start(agent, { kind: 'command', title: `Set-up: ${command}`, quiet: true, run })
  })
  const label = result.errorCode ? 'The worktree’s set-up failed' : 'The worktree is set up'
  const output = result.errorCode ? `\n${textOf(result.content).slice(-TOLD_CHARS)}` : ''
  return userMessage(`${label}. The person’s command was: ${command}${output}`, { source: 'worktrees', label })
}
