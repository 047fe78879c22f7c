import { text } from 'node:stream/consumers'
import { goalState } from '#capabilities/goals/events'
import type { Agent } from '#core/agent/agent'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage } from '#core/llm/messages'
import { SANDBOX_MODES } from '#native-sandbox/grants'
import { parseOptions, usageError, type Command } from './command.ts'
import { findSession } from './find-session.ts'
import { chosenPreset, GRANT_OPTIONS, GRANT_USAGE, grantInAdvance } from './grant-options.ts'
import { chosenBudget, chosenModel } from './model-options.ts'
import { printable, showProgress } from './progress.ts'

const OPTIONS = {
  cwd: { type: 'string' },
  model: { type: 'string' },
  effort: { type: 'string' },
  'budget-tokens': { type: 'string' },
  'budget-dollars': { type: 'string' },
  preset: { type: 'string' },
  sandbox: { type: 'string' },
  resume: { type: 'string' },
  json: { type: 'boolean' },
  ...GRANT_OPTIONS,
} as const

type Values = ReturnType<typeof parseOptions<typeof OPTIONS>>['values']

async function startAgent(ctx: Context, { resume, preset, ...values }: Values): Promise<Agent> {
  const cwd = resolveFolder(values.cwd ?? '.')
  const header = resume ? ctx.sessions.header(findSession(ctx, resume, cwd)) : undefined
  await grantInAdvance(ctx, values, header?.cwd ?? cwd)
  if (!header) return ctx.agents.create({ cwd, preset, model: await chosenModel(ctx, values) })
  if (preset && preset !== header.preset) throw usageError(`That session keeps its preset, ${header.preset}.`)
  if (values.cwd && cwd !== header.cwd) throw usageError(`That session works in ${header.cwd}.`)
  const model = await chosenModel(ctx, values, ctx.sessions.summary(header.id).model)
  const agent = await ctx.agents.resume(header.id)
  if (model) agent.session.append('model/selected', { model })
  return agent
}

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
    --cwd FOLDER            the project (default: here)
    --model PROVIDER/ID
    --effort LEVEL          how hard it thinks: see \`bridle models PROVIDER\`
    --budget-tokens N, --budget-dollars N   stop once the session has spent this
    --preset NAME
    --sandbox MODE          ${SANDBOX_MODES.join(', ')}
    ${GRANT_USAGE}
    --resume ID|last        continue a session; "last" is the project's newest
    --json                  print the events, one a line`,
  profile: 'headless',
  async run(args, boot) {
    const { values, positionals } = parseOptions(args, OPTIONS)
    const task = positionals.join(' ') === '-' ? await text(process.stdin) : positionals.join(' ')
    if (!task.trim()) throw usageError('Give a task, as in: bridle run "fix the failing test".')
    const mode = SANDBOX_MODES.find((known) => known === values.sandbox)
    if (values.sandbox !== undefined && !mode) throw usageError(`--sandbox takes one of: ${SANDBOX_MODES.join(', ')}.`)
    const permissions = chosenPreset(values)
    const budget = chosenBudget(values)
    return boot(async (ctx, interrupted) => {
      let sessionId: string | undefined
      if (values.json) {
        ctx.on('session/event', ({ id }, event) => {
          if (id === (sessionId ??= id)) process.stdout.write(`${JSON.stringify({ session: id, ...event })}\n`)
        })
      }
      const agent = await startAgent(ctx, values)
      if (permissions) ctx.approvals.setPreset(agent, permissions)
      if (mode) ctx.sandbox.setMode(agent, mode)
      if (budget) agent.session.append('budget/set', budget)
      if (process.stderr.isTTY) showProgress(ctx, agent.id)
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
