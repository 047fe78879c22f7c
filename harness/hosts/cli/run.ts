import { text } from 'node:stream/consumers'
import { goalState } from '#capabilities/goals/events'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { textOf, userMessage } from '#core/llm/messages'
import { AGENT_OPTIONS, AGENT_USAGE, agentStarter } from './agent-options.ts'
import { parseOptions, usageError, type Command } from './command.ts'
import { printable, showProgress } from './progress.ts'

const OPTIONS = { ...AGENT_OPTIONS, json: { type: 'boolean' } } as const

function printAnswer({ session }: Agent): void {
  const answer = textOf(session.history.findLast((message) => message.role === 'assistant')?.content ?? [])
  console.log('%s', process.stdout.isTTY ? printable(answer) : answer)
}

/** A goal that this run pursued and did not meet is a failure, though each of its turns completed. */
function assertGoalMet({ session }: Agent, revisionBefore: number): void {
  const { revision, goal } = session.project(goalState)
  if (revision === revisionBefore || !goal || goal.status === 'complete') return
  throw new BridleError('GOAL_NOT_MET', printable(`The goal was not met. ${goal.note ?? ''}`))
}

export const runCommand: Command = {
  usage: `run "task"
  Run one task without a window and print the final answer. "-" reads the task from standard input.
    ${AGENT_USAGE}
    --json                  print the events, one a line`,
  profile: 'headless',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, OPTIONS)
    const task = positionals.join(' ') === '-' ? await text(process.stdin) : positionals.join(' ')
    if (!task.trim()) throw usageError('Give a task, as in: bridle run "fix the failing test".')
    const startAgent = agentStarter(values)
    return boot(async (ctx, interrupted) => {
      let sessionId: string | undefined
      if (values.json) {
        ctx.on('session/event', ({ id }, event) => {
          if (id === (sessionId ??= id)) process.stdout.write(`${JSON.stringify({ session: id, ...event })}\n`)
        })
      }
      const agent = await startAgent(ctx)
      showProgress(ctx, agent.id)
      if (interrupted.aborted) return 130
      interrupted.addEventListener('abort', () => agent.cancel())
      const { revision } = agent.session.project(goalState)
      const command = await ctx.commands.run(agent, task)
      if (!command) agent.followup(userMessage(task))
      else if (command.output && !values.json) console.log('%s', printable(command.output))
      const end = await agent.settled()
      if (command && !end) return 0
      if (end?.error) throw new BridleError(end.error.code, printable(end.error.message))
      if (end?.outcome !== 'completed') return 130
      if (!values.json) printAnswer(agent)
      assertGoalMet(agent, revision)
      return 0
    })
  },
}
