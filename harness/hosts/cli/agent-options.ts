import type { Agent } from '#core/agent/agent'
import { resolveFolder } from '#core/agent/agents'
import type { Context } from '#core/kernel/plugin'
import { SANDBOX_MODES } from '#native-sandbox/grants'
import { usageError, type parseOptions } from './command.ts'
import { findSession } from './find-session.ts'
import { chosenPreset, GRANT_OPTIONS, GRANT_USAGE, grantInAdvance } from './grant-options.ts'
import { chosenBudget, chosenModel } from './model-options.ts'

export const AGENT_OPTIONS = {
  cwd: { type: 'string' },
  model: { type: 'string' },
  effort: { type: 'string' },
  'budget-tokens': { type: 'string' },
  'budget-dollars': { type: 'string' },
  preset: { type: 'string' },
  sandbox: { type: 'string' },
  resume: { type: 'string' },
  ...GRANT_OPTIONS,
} as const

export const AGENT_USAGE = `--cwd FOLDER            the project (default: here)
    --model PROVIDER/ID
    --effort LEVEL          how hard it thinks: see \`bridle models PROVIDER\`
    --budget-tokens N, --budget-dollars N   stop once the session has spent this
    --preset NAME
    --sandbox MODE          ${SANDBOX_MODES.join(', ')}
    ${GRANT_USAGE}
    --resume ID|last        continue a session; "last" is the project's newest`

type Values = ReturnType<typeof parseOptions<typeof AGENT_OPTIONS>>['values']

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

export type StartAgent = (ctx: Context, session?: Pick<Values, 'cwd' | 'resume'>) => Promise<Agent>

/** Checks the options at once, before anything boots. */
export function agentStarter(values: Values): StartAgent {
  const mode = SANDBOX_MODES.find((known) => known === values.sandbox)
  if (values.sandbox !== undefined && !mode) throw usageError(`--sandbox takes one of: ${SANDBOX_MODES.join(', ')}.`)
  const permissions = chosenPreset(values)
  const budget = chosenBudget(values)
  return async (ctx, session) => {
    const agent = await startAgent(ctx, { ...values, ...session })
    if (permissions) ctx.approvals.setPreset(agent, permissions)
    if (mode) ctx.sandbox.setMode(agent, mode)
    if (budget) agent.session.append('budget/set', budget)
    return agent
  }
}
