import type { Readable } from 'node:stream'
import * as z from 'zod/mini'
import type { ConfinedProcess } from '#capabilities/sandbox/sandbox'
import { explainDenials } from '#capabilities/shell/denials'
import { interpreter, UNATTENDED } from '#capabilities/shell/interpreter'
import { captureOutput } from '#capabilities/shell/output'
import { accessRequest, grantsFor } from '#capabilities/shell/request'
import { hasNarrowed } from './narrowed.ts'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, defineTool, type Permission, type ToolCall } from '#core/tools/tool'
import type { Grant, SandboxPolicy } from '#native-sandbox/policy'
import { DIALECTS, LastingShell, type CommandEnd } from './lasting-shell.ts'

const describe = (language: string, seconds: number): string =>
  `Run a command in a ${language} that lasts: its folder, variables and background processes carry over between calls. There is no input, and a command is ended after ${seconds} s, so start servers in the background, with their output sent to a file. It is sandboxed: it writes only the project and $TMPDIR and has no network. For more, add \`request\`: if the person agrees, that one command runs in a new shell in the same folder.`

const NEW_SHELL = 'This is a new shell: earlier variables and background processes are gone.'

const input = z.object({
  command: z.string().check(z.regex(/^[^\0]+$/, 'must not be empty or hold a NUL character')),
  request: z.optional(accessRequest),
})
const output = z.object({ output: z.string(), exitCode: z.nullable(z.number()), notes: z.array(z.string()) })
type Input = z.infer<typeof input>

interface Kept {
  cwd: string
  /** Absent when the last one has exited. */
  live?: { shell: LastingShell; policy: SandboxPolicy }
}

interface Started {
  process: ConfinedProcess
  output: Readable
  end: Promise<CommandEnd>
  notes: string[]
}

export default definePlugin({
  inject: ['sandbox', 'shell', 'subprocess', 'tools'],
  config: z.strictObject({ seconds: z._default(z.number().check(z.positive(), z.maximum(86_400)), 300) }),
  apply(ctx, { seconds }) {
    const { sandbox, shell, subprocess, tools } = ctx
    const kept = new WeakMap<Agent, Kept>()
    /** What each call asked for. A call that gets as far as running was allowed it. */
    const asked = new WeakMap<ToolCall, Grant[]>()
    const folderOf = (agent: Agent): string => kept.get(agent)?.cwd ?? agent.cwd

    function drop(agent: Agent): Promise<void> | undefined {
      const live = kept.get(agent)?.live
      if (live) kept.set(agent, { cwd: folderOf(agent) })
      return live?.shell.process.kill()
    }

    async function startInLasting(agent: Agent, command: string): Promise<Started> {
      const policy = sandbox.policy(agent)
      const before = kept.get(agent)?.live?.policy
      // A process cannot change its sandbox, so a change either way takes a new shell.
      if (before && before !== policy && (hasNarrowed(before, policy) || hasNarrowed(policy, before))) await drop(agent)
      let live = kept.get(agent)?.live
      const notes = !live && (kept.has(agent) || usedBefore(agent)) ? [`${NEW_SHELL} It started in ${agent.cwd}.`] : []
      if (!live) {
        const [program] = interpreter((await subprocess.environment()).PATH)
        const argv = [program!, ...DIALECTS[shell.dialect].flags]
        const process = await sandbox.spawn(agent, { argv, env: UNATTENDED, stdin: true, mergeOutput: true })
        live = { shell: new LastingShell(process, shell.dialect), policy }
        kept.set(agent, { cwd: agent.cwd, live })
        void process.exited.then(() => (kept.get(agent)?.live === live ? drop(agent) : undefined))
      }
      return { process: live.shell.process, ...live.shell.run(command), notes }
    }

    async function startAlone(agent: Agent, command: string, grants: Grant[]): Promise<Started> {
      const process = await shell.start(agent, { command, cwd: folderOf(agent), grants })
      const end = process.exited.then(async (exitCode) => (await process.kill(), { exitCode }))
      return { process, output: process.stdout, end, notes: [] }
    }

    async function execute({ command }: Input, call: ToolCall): Promise<z.infer<typeof output>> {
      const { agent } = call
      const grants = asked.get(call) ?? []
      const started = await (grants.length > 0 ? startAlone(agent, command, grants) : startInLasting(agent, command))
      const timeout = new AbortController()
      const timer = setTimeout(() => timeout.abort(), seconds * 1000).unref()
      const signal = AbortSignal.any([call.signal, timeout.signal])
      const kill = (): void => void started.process.kill()
      signal.addEventListener('abort', kill)
      if (signal.aborted) kill()
      const policy = (): SandboxPolicy => sandbox.policy(agent, grants)
      const { text } = await captureOutput(started.output, () => policy().outputDir, call.progress)
      const { exitCode, cwd } = await started.end
      clearTimeout(timer)
      signal.removeEventListener('abort', kill)
      if (cwd) kept.get(agent)!.cwd = cwd
      const notes = [...started.notes, ...explainDenials(text, exitCode !== 0, policy, folderOf(agent))]
      if (!signal.aborted) return { output: text, exitCode, notes }
      const cause = call.signal.aborted ? 'Stopped before it finished.' : `Timed out after ${seconds} s and was killed.`
      return { output: text, exitCode: null, notes: [...notes, cause] }
    }

    const bash = defineTool({
      name: 'bash',
      description: describe(shell.dialect === 'bash' ? 'bash shell' : 'PowerShell (bash syntax fails)', seconds),
      input,
      output,
      card: 'terminal',
      timeoutMs: Infinity,
      title: ({ command }) => command,
      execute,
      render: ({ output: text, exitCode, notes }) =>
        [text.trimEnd(), ...[...(exitCode ? [`exit code ${exitCode}`] : []), ...notes].map((note) => `[${note}]`)]
          .filter(Boolean)
          .join('\n'),
      view: ({ exitCode }) => ({ card: 'terminal', exitCode }),
      failure: ({ exitCode }) => (exitCode === null ? 'CUT_SHORT' : exitCode ? 'EXIT_NONZERO' : undefined),
    })
    tools.register(ctx, bash)

    ctx.on('tools/pre-execute', async (call, next) => {
      if (call.tool !== bash) return next()
      const { request } = call.input as Input
      const grants = request ? grantsFor(sandbox, call.agent, folderOf(call.agent), request) : []
      const permissions: Permission[] = grants.map((grant) => ({ ...grant, reason: request!.reason }))
      const gap = await sandbox.gap(call.agent)
      asked.set(call, grants)
      return alsoAsking(await next(), gap ? [...permissions, { kind: 'call', reason: gap }] : permissions)
    })
    ctx.on('agent/cancelled', (agent) => void drop(agent))
  },
})

/** Whether the model remembers a shell of an earlier process. */
function usedBefore({ session }: Agent): boolean {
  return session.history.some((message) => message.role === 'tool' && message.name === 'bash')
}
