import path from 'node:path'
import * as z from 'zod/mini'
import type { JobEnd } from '#capabilities/jobs/events'
import type { JobControl } from '#capabilities/jobs/jobs'
import { Running } from '#capabilities/subprocess/running'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool, type Permission, type ToolCall } from '#core/tools/tool'
import type { Grant } from '#native-sandbox/policy'
import { explainDenials } from './denials.ts'
import { captureOutput } from './output.ts'
import { accessRequest, grantsFor } from './request.ts'
import type { Shell } from './shell.ts'

const DEFAULT_TIMEOUT_S = 120
const MAX_TIMEOUT_S = 3600
const RECENT_CHARS = 8000

const OPENINGS: Record<Shell['dialect'], string> = {
  bash: 'Run a bash command and get its output (stdout and stderr together) and exit code.',
  powershell: 'Run a PowerShell script (this is Windows: bash syntax fails) and get its output and exit code.',
}

const describe = (dialect: Shell['dialect']): string => `${OPENINGS[dialect]}
- Each call is a new shell in the project folder: cd and variables do not carry over. There is no input and no terminal, so pass flags such as --yes.
- Use it to build, test and run git. To read, search or change files, prefer the file tools.
- Long output keeps its start and end, and the whole is saved to a file, so you need not pipe to head or tail.
- Run a server, a watcher or a long task with \`background\`: it becomes a job with no timeout, and your later commands reach it on localhost.
- Commands are sandboxed: they write only the project and $TMPDIR, cannot change git's hooks and config or read credentials, and have no network. When one needs more (installing packages, git push), add \`request\` with the least that will do, and the person decides. Never work around a refusal.`

const input = z.object({
  command: z.string().check(z.minLength(1)),
  timeout: z
    .optional(z.number().check(z.positive(), z.lte(MAX_TIMEOUT_S, `in seconds, at most ${MAX_TIMEOUT_S}`)))
    .check(z.describe(`Seconds; default ${DEFAULT_TIMEOUT_S}`)),
  cwd: z.optional(z.string()),
  background: z.optional(z.boolean()),
  request: z.optional(accessRequest),
})

const output = z.object({
  output: z.string(),
  /** Null if the command was ended, or runs on as a job. */
  exitCode: z.nullable(z.number()),
  endedBy: z.optional(z.enum(['timeout', 'stop'])),
  jobId: z.optional(z.string()),
  /** The file that holds all of an output that was too long. */
  spillPath: z.optional(z.string()),
  /** What the sandbox refused or undid. */
  notes: z.array(z.string()),
})

type Input = z.infer<typeof input>
type Output = z.infer<typeof output>

function render(
  { output: text, exitCode, endedBy, jobId, notes }: Output,
  { timeout = DEFAULT_TIMEOUT_S }: Input,
): string {
  if (jobId) return `Started ${jobId}.`
  const lines = [text.trimEnd()]
  if (endedBy === 'timeout')
    lines.push(`[Timed out after ${timeout} s and was killed. Give a longer timeout, or run it in the background.]`)
  else if (endedBy === 'stop') lines.push('[Stopped before it finished.]')
  else if (exitCode !== 0) lines.push(`[exit code ${exitCode}]`)
  return [...lines, ...notes.map((note) => `[sandbox] ${note}`)].filter(Boolean).join('\n')
}

export default definePlugin({
  inject: ['jobs', 'sandbox', 'shell', 'tools'],
  apply(ctx) {
    const { jobs, sandbox, shell, tools } = ctx
    /** What each call asked for. A call that gets as far as running was allowed it. */
    const asked = new WeakMap<ToolCall, Grant[]>()
    const leftRunning = new WeakMap<Agent, Running>()
    const folderOf = ({ cwd = '.' }: Input, agent: Agent): string => path.resolve(agent.cwd, cwd)

    async function execute(given: Input, call: ToolCall): Promise<Output> {
      const { agent, signal } = call
      const [cwd, grants] = [folderOf(given, agent), asked.get(call)]
      const command = await shell.start(agent, { command: given.command, cwd, grants })
      leftRunning
        .set(agent, leftRunning.get(agent) ?? new Running())
        .get(agent)!
        .add(command)

      let endedBy: Output['endedBy']
      const end = (cause: Output['endedBy']): void => {
        endedBy ??= cause
        void command.kill()
      }
      const stop = (): void => end('stop')
      const timer = setTimeout(end, (given.timeout ?? DEFAULT_TIMEOUT_S) * 1000, 'timeout')
      signal.addEventListener('abort', stop)
      if (signal.aborted) stop()
      try {
        const policy = (): ReturnType<typeof sandbox.policy> => sandbox.policy(agent, grants)
        const { text, spillPath } = await captureOutput(command.stdout, () => policy().outputDir, call.progress)
        const code = await command.exited
        if (endedBy) await command.ended
        const notes = [...command.repairs, ...explainDenials(text, code !== 0, policy, cwd)]
        return { output: text, exitCode: endedBy ? null : code, endedBy, spillPath, notes }
      } finally {
        clearTimeout(timer)
        signal.removeEventListener('abort', stop)
      }
    }

    function startJob(given: Input, call: ToolCall): Output {
      const { agent } = call
      const [cwd, grants] = [folderOf(given, agent), asked.get(call)]
      async function run({ signal, write }: JobControl): Promise<JobEnd> {
        const command = await shell.start(agent, { command: given.command, cwd, grants, signal })
        let recent = ''
        for await (const text of command.stdout.setEncoding('utf8') as AsyncIterable<string>) {
          write(text)
          recent = (recent + text).slice(-RECENT_CHARS)
        }
        const exitCode = await command.exited
        const notes = [
          ...command.repairs,
          ...explainDenials(recent, exitCode !== 0, () => sandbox.policy(agent, grants), cwd),
        ]
        for (const note of notes) write(`\n[sandbox] ${note}\n`)
        await command.ended
        return signal.aborted ? { status: 'stopped' } : { status: exitCode === 0 ? 'done' : 'failed', exitCode }
      }
      return {
        output: '',
        exitCode: null,
        notes: [],
        jobId: jobs.start(agent, { kind: 'command', title: given.command, call, run }),
      }
    }

    const bash = defineTool({
      name: 'bash',
      description: describe(shell.dialect),
      input,
      output,
      card: 'terminal',
      timeoutMs: Infinity,
      title: ({ command }) => command,
      execute: async (given, call) => (given.background ? startJob(given, call) : execute(given, call)),
      render,
      view: ({ exitCode }) => ({ card: 'terminal', exitCode }),
      failure({ exitCode, endedBy }) {
        if (endedBy) return endedBy === 'timeout' ? 'TIMEOUT' : 'CANCELLED'
        return exitCode ? 'EXIT_NONZERO' : undefined
      },
    })
    tools.register(ctx, bash)

    ctx.on('tools/pre-execute', async (call, next) => {
      const decision = await next()
      if (call.tool !== bash || decision.decision === 'deny') return decision
      const given = call.input as Input
      const { request } = given
      const grants = request ? grantsFor(sandbox, call.agent, folderOf(given, call.agent), request) : []
      const gap = await sandbox.gap(call.agent)
      const permissions: Permission[] = grants.map((grant) => ({ ...grant, reason: request!.reason }))
      if (gap) permissions.push({ kind: 'call', reason: gap })
      if (permissions.length === 0) return decision
      asked.set(call, grants)
      return {
        decision: 'ask',
        permissions: [...(decision.decision === 'ask' ? decision.permissions : []), ...permissions],
      }
    })

    // Stop also ends what earlier commands left in the background.
    ctx.on('agent/cancelled', (agent) => void leftRunning.get(agent)?.killAll())
  },
})
