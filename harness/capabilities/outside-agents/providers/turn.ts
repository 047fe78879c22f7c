import * as z from 'zod/mini'
import { findCommand } from '#capabilities/subprocess/find-command'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textOf, type UserMessage } from '#core/llm/messages'
import { gatherStep, isSteered } from '#core/loop/step'
import { alsoAsking, defineTool, type ToolCall } from '#core/tools/tool'
import { withoutSecrets } from '#native-sandbox/environment'
import type { AgentSpec } from '../catalog.ts'
import { converse } from './acp.ts'
import { decide } from './permission.ts'
import { OUTSIDE_CALL, Recorder } from './recorder.ts'

/** Takes the messages that are due into the log. The event is what queues subagents and enforces budgets. */
async function beginStep(agent: Agent, signal: AbortSignal, opensTurn: boolean): Promise<UserMessage[] | undefined> {
  const messages = await gatherStep(agent, signal, opensTurn)
  if (!messages) return undefined
  agent.session.append('step/start', {})
  for (const message of messages) agent.session.append('user/message', { message })
  return messages
}

/**
 * One turn of another agent, whose program lives for just that long. Running it is a tool call like any other, so
 * approvals, plan mode, hooks and checkpoints all apply.
 */
export async function runOutsideTurn(ctx: Context, spec: AgentSpec, agent: Agent, signal: AbortSignal): Promise<void> {
  const { sandbox, subprocess, tools, trust } = ctx
  const { session, scope } = agent
  const inherited = await subprocess.environment()
  const argv = findCommand(inherited, spec.command)
  const opening = await beginStep(agent, signal, true)
  if (!opening) return

  function obstacle(): string | undefined {
    const { files, state } = trust.status(agent.project)
    if (!argv)
      return `${spec.command[0]} is not installed.${spec.install ? ` The person can run: ${spec.install}` : ''}`
    if (sandbox.mode(agent) === 'read-only')
      return `This session is read-only, and Bridle cannot hold ${spec.name} to that.`
    if (files.length === 0 || state === 'trusted') return undefined
    return `${spec.name} could run what this project configures (${files.slice(0, 3).join(', ')}). The person must trust the project first.`
  }

  async function execute(call: ToolCall): Promise<string> {
    const harmless = withoutSecrets(inherited)
    const isPassed = (name: string): boolean =>
      name in harmless || /_proxy$/i.test(name) || !!spec.passEnv?.some((start) => name.startsWith(start))
    const hidden = Object.keys(inherited).filter((name) => !isPassed(name))
    const env = { ...Object.fromEntries(hidden.map((name) => [name, undefined])), ...spec.env }
    const process = await subprocess.spawn({ argv: argv!, cwd: agent.cwd, env, stdin: true })
    using recorder = new Recorder(session)
    const ended = new AbortController()
    const asking = AbortSignal.any([call.signal, ended.signal])
    await converse(
      {
        spec,
        agent,
        process,
        recorder,
        signal: call.signal,
        decide: (request) => decide({ ...call, signal: asking }, spec, sandbox, recorder, request),
      },
      async (send) => {
        for (let messages = opening; messages; messages = await beginStep(agent, signal, false)) {
          await send(messages)
          session.append('step/end', {})
          if (!isSteered(agent)) await scope.serial('agent/turn-stopping', agent, signal)
          if (!isSteered(agent)) return
        }
      },
    ).finally(() => ended.abort())
    return `${spec.name} ran outside Bridle’s sandbox. ${spec.limits}`
  }

  const tool = defineTool({
    name: spec.id,
    description: '',
    input: z.object({ task: z.string() }),
    output: z.string(),
    card: 'generic',
    title: () => `outside the sandbox: ${spec.command.join(' ')}`,
    timeoutMs: Infinity,
    writesFiles: true,
    execute: (_, call) => execute(call),
    render: (text) => text,
  })
  const reason = `${spec.name} runs outside Bridle’s sandbox, with all of your rights. ${spec.limits}`
  const registrations = [
    tools.register(scope.ctx, tool),
    tools.guard(scope.ctx, obstacle),
    scope.ctx.on('tools/pre-execute', async (_, next) => {
      const refusal = obstacle()
      if (refusal) return { decision: 'deny', reason: refusal }
      return alsoAsking(await next(), sandbox.mode(agent) === 'danger-full-access' ? [] : [{ kind: 'call', reason }])
    }),
  ]
  try {
    const task = textOf(opening.flatMap(({ content }) => content))
    const request = {
      id: crypto.randomUUID(),
      name: spec.id,
      arguments: JSON.stringify({ task }),
      parentId: OUTSIDE_CALL,
    }
    const { errorCode, content } = await tools.prepare(agent, request, signal).run()
    if (errorCode) throw new BridleError(errorCode, textOf(content))
  } finally {
    for (const undo of registrations) await undo()
  }
}
