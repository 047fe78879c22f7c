import * as z from 'zod/mini'
import { limitsConfig, type Program } from '#capabilities/code/code'
import { renderResult } from '#capabilities/code/result'
import { toolBridge } from '#capabilities/code/tool-bridge'
import type { JobControl } from '#capabilities/jobs/jobs'
import { report } from '#capabilities/subagents/report'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { parseModelRef } from '#core/llm/model-ref'
import { defineTool, type ToolCall } from '#core/tools/tool'
import { validate } from '#core/validate'
import { runStep, runWorkflow, workflowTool, type WorkflowEnd } from './run.ts'
import { scriptGlobals } from './script-globals.ts'

const DESCRIPTION = `Orchestrate many subagents with a script: the body of an async TypeScript function. You get only what it returns or logs.
- agent(prompt, {name?, schema?, model?, context?: "fork"}): its report, or JSON matching schema. Throws if it fails.
- parallel([() => agent(…), …]) and pipeline(items, ...stages), where each item goes through stage(previous, item) without waiting for the others: arrays, with null where one failed.
- phase(title) groups the next agents for the person. tools.NAME(args) calls your tools.`

const label = z.optional(z.string().check(z.maxLength(200)))

const AgentCall = z.strictObject({
  prompt: z.string().check(z.minLength(1)),
  name: label,
  phase: label,
  schema: z.optional(z.record(z.string(), z.unknown())),
  model: z.optional(z.string()),
  preset: z.optional(z.string()),
  context: z.optional(z.string()),
})

export default definePlugin({
  inject: ['code', 'jobs', 'subagents', 'tools'],
  config: z.strictObject({ agents: z._default(z.int().check(z.positive()), 200), ...limitsConfig }),
  apply(ctx, { agents: maxAgents, ...limits }) {
    const { code, jobs, subagents, tools } = ctx

    async function runScript(source: string, call: ToolCall, job: JobControl): Promise<WorkflowEnd> {
      const callTool = toolBridge(tools, call)
      const overLimit = new AbortController()
      let started = 0
      const onCall: Program['onCall'] = async (name, input, signal) => {
        if (name !== 'agent') return callTool(name, input, signal)
        const { context, model, ...request } = validate(AgentCall, JSON.parse(input), 'INVALID_ARGS', 'agent()')
        // Ends the script, which could catch an error and go on.
        if (++started > maxAgents) return overLimit.abort()
        const chosen = { provider: context, model: model ? parseModelRef(model) : undefined }
        const child = await runStep(subagents, call, job.id, { ...request, ...chosen, signal })
        if (child.outcome === 'completed') return request.schema ? child.output : child.text
        throw new BridleError('SUBAGENT_FAILED', report(request.name ?? request.prompt.slice(0, 40), child))
      }
      const program = { agent: call.agent, source, limits, globals: scriptGlobals, onCall, onPrint: job.write }
      const ended = await code.run('typescript', program, AbortSignal.any([job.signal, overLimit.signal]))
      if (overLimit.signal.aborted) {
        ended.error = { code: 'TOO_MANY_SUBAGENTS', message: `The script was ended: it may start ${maxAgents} agents.` }
      }
      // The notice of a job in the background already carries what it printed.
      const printed = (call.input as { background?: boolean }).background ? '' : ended.printed
      return { result: renderResult({ ...ended, printed }), errorCode: ended.error?.code }
    }

    tools.register(
      ctx,
      defineTool({
        ...workflowTool,
        name: 'workflow',
        description: DESCRIPTION,
        input: z.object({ script: z.string(), title: z.optional(z.string()), background: z.optional(z.boolean()) }),
        title: ({ title }) => title || 'Workflow',
        execute: ({ script, title, background }, call) =>
          runWorkflow(jobs, call, { title: title || 'Workflow', background }, (job) => runScript(script, call, job)),
      }),
    )
  },
})
