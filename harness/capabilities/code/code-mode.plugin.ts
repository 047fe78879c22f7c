import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { latest } from '#core/session/events'
import { alsoAsking, defineTool } from '#core/tools/tool'
import { jsonSchemaOf } from '#core/tools/tools'
import { limitsConfig } from './code.ts'
import { programResult, renderResult } from './result.ts'
import { renderSdk, type Language, type Signature } from './sdk.ts'
import { RUN_CODE, toolBridge } from './tool-bridge.ts'

const DESCRIPTIONS: Record<Language, string> = {
  typescript:
    'Run the body of an async TypeScript function, as in `const file = await tools.read({ path })`. You see only what it logs with console.log or returns. It has no imports, files or network of its own, and keeps nothing between runs.',
  python:
    'Run the body of an async Python function in the sandbox, as in `file = await tools.read(path=path)`. You see only what it prints or returns. It keeps nothing between runs.',
}

const GUIDANCE = `Do in one program what would take several steps: loop, run independent calls concurrently, filter the results and print only what you need to see. A call that is refused or cannot be done throws an error with a \`code\`; a command that exits non-zero does not. Calls made before an error stay done.`

const loggedHeader = latest('request/header')

export default definePlugin({
  inject: ['code', 'prompt', 'sandbox', 'tools'],
  config: z.strictObject({
    /** Whether the model calls tools itself, only from programs, or either way. */
    mode: z._default(z.enum(['native', 'code', 'both']), 'code'),
    language: z._default(z.enum(['typescript', 'python']), 'typescript'),
    ...limitsConfig,
  }),
  apply(ctx, { mode, language, ...limits }) {
    if (mode === 'native') return
    const { code, prompt, sandbox, tools } = ctx

    tools.register(
      ctx,
      defineTool({
        name: RUN_CODE,
        description: DESCRIPTIONS[language],
        input: z.object({ code: z.string() }),
        output: programResult,
        card: 'generic',
        writesFiles: language === 'python',
        title: (input) => input.code.trim(),
        timeoutMs: Infinity,
        execute: (input, call) =>
          code.run(
            language,
            { agent: call.agent, source: input.code, limits, onCall: toolBridge(tools, call), onPrint: call.progress },
            call.signal,
          ),
        render: renderResult,
        failure: ({ error }) => error?.code,
      }),
    )

    function signatures(agent: Agent): Signature[] {
      const outputs = new Map(tools.list(agent).map(({ name, output }) => [name, output]))
      return tools
        .schemas(agent)
        .filter(({ name }) => name !== RUN_CODE)
        .map(({ name, description, parameters }) => ({
          name,
          description: mode === 'code' ? description : undefined,
          input: parameters,
          output: jsonSchemaOf(outputs.get(name)!, 'output'),
        }))
    }

    const reach = mode === 'code' ? 'Every other tool is called' : 'Tools can also be called'
    prompt.section(ctx, {
      name: 'code-mode',
      order: 900,
      text: (agent) =>
        `# Programs\n${reach} from a program that you give to ${RUN_CODE}. ${GUIDANCE}\n\n${renderSdk(language, signatures(agent))}`,
    })

    // The system prompt never changes, so a tool that comes later is declared in a message.
    prompt.context(ctx, 'code-mode', (agent, rescan) => {
      const system = agent.session.project(loggedHeader)?.system
      if (!rescan || system === undefined) return []
      const late = signatures(agent).filter(
        ({ name }) => !system.includes(` ${name}(`) && !system.includes(`"${name}"(`),
      )
      const text = `Programs can also call:\n${renderSdk(language, late)}`
      return late.length > 0 ? [{ key: 'code-mode', label: 'More tools', text }] : []
    })

    // Python is a process like any command, and asks where a command would.
    ctx.on('tools/pre-execute', async ({ agent, tool }, next) => {
      const reason = language === 'python' && tool.name === RUN_CODE && (await sandbox.gap(agent))
      return alsoAsking(await next(), reason ? [{ kind: 'call', reason }] : [])
    })

    if (mode === 'both') return
    ctx.on('agent/request', async (_, next) => {
      const request = await next()
      const offered = request.header.tools.filter(({ name }) => name === RUN_CODE)
      if (offered.length === request.header.tools.length) return request
      return { ...request, header: { ...request.header, tools: offered } }
    })
    // Ahead of the other listeners, so that no one is asked to approve a call that cannot run.
    ctx.on(
      'tools/pre-execute',
      async ({ tool, parentId }, next) =>
        parentId || tool.name === RUN_CODE
          ? next()
          : { decision: 'deny', reason: `Call tools.${tool.name} from a program that you give to ${RUN_CODE}.` },
      { prepend: true },
    )
  },
})
