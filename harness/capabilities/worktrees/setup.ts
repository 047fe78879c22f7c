import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage, type UserMessage } from '#core/llm/messages'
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
  const { promise, resolve } = Promise.withResolvers<UserMessage>()
  jobs.start(agent, {
    kind: 'command',
    title: `Set-up: ${command}`,
    quiet: true,
    async run({ signal, write }) {
      const { content, errorCode } = await tools.prepare(agent, call, AbortSignal.any([signal, stop])).run()
      const output = textOf(content)
      write(output.replaceAll('\n', '\r\n'))
      const label = errorCode ? 'The worktree’s set-up failed' : 'The worktree is set up'
      const text = `${label}. The person’s command was: ${command}${errorCode ? `\n${output.slice(-TOLD_CHARS)}` : ''}`
      resolve(userMessage(text, { source: 'worktrees', label }))
      return { status: signal.aborted ? 'stopped' : errorCode ? 'failed' : 'done' }
    },
  })
  return promise
}
