import * as z from 'zod/mini'
import { describeJob } from '#capabilities/jobs/describe'
import type { JobEnd } from '#capabilities/jobs/events'
import type { JobControl } from '#capabilities/jobs/jobs'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, defineTool, type ToolCall } from '#core/tools/tool'
import type { Screen } from './providers/screen.ts'
import type { Terminal } from './terminals.ts'

const QUIET_MS = 300
const FIRST_OUTPUT_MS = 3000
const MAX_SETTLE_MS = 10_000
const MAX_WAIT_SECONDS = 3600
/** The terminal turns these keys into signals for the program in the foreground. */
const KEYS = { INT: '\x03', QUIT: '\x1c', TSTP: '\x1a' }

const input = z.object({
  command: z.optional(z.string()),
  id: z.optional(z.string()),
  input: z.optional(z.string()),
  signal: z.optional(z.enum(['INT', 'QUIT', 'TSTP', 'KILL'])),
  wait: z.optional(z.number().check(z.nonnegative())),
})
type Input = z.infer<typeof input>

const output = z.object({ id: z.string(), state: z.string(), screen: z.string(), exitCode: z.optional(z.number()) })

interface Opened {
  id: string
  terminal: Terminal
  screen: Screen
}

function title({ command, id, input: typed, signal }: Input): string {
  if (!id) return command ?? 'Open a shell'
  if (signal) return `Send ${signal} to ${id}`
  return typed?.trim() ? typed.trim() : `${typed ? 'Type in' : 'Read'} ${id}`
}

export default definePlugin({
  inject: ['jobs', 'sandbox', 'terminals', 'tools'],
  apply(ctx) {
    const { jobs, sandbox, terminals, tools } = ctx
    const opened = new WeakMap<Agent, Map<string, Opened>>()

    async function open(command: string | undefined, call: ToolCall): Promise<Opened> {
      const { agent } = call
      const { Screen } = await import('./providers/screen.ts')
      const terminal = await terminals.openConfined(agent, command)
      const screen = new Screen((text) => terminal.write(text), terminal.exited)
      async function run({ signal, write }: JobControl): Promise<JobEnd> {
        terminal.onOutput(write)
        terminal.onOutput((text) => screen.write(text))
        signal.addEventListener('abort', () => void terminal.close())
        const exitCode = await terminal.exited
        if (exitCode === undefined) return { status: 'stopped' }
        return { status: exitCode === 0 ? 'done' : 'failed', exitCode }
      }
      try {
        const id = jobs.start(agent, { kind: 'terminal', title: terminal.info.title, call, run })
        const entry = { id, terminal, screen }
        opened.set(agent, (opened.get(agent) ?? new Map<string, Opened>()).set(id, entry))
        return entry
      } catch (error) {
        await terminal.close()
        throw error
      }
    }

    function find(agent: Agent, id: string): Opened {
      const entry = opened.get(agent)?.get(id)
      if (!entry) throw new BridleError('NO_TERMINAL', `${id} is not an open terminal. Leave out id to open one.`)
      return entry
    }

    /** Waits for `seconds`, or else until the output pauses. The terminal's exit ends either wait. */
    async function settle({ id, terminal }: Opened, call: ToolCall, seconds?: number): Promise<void> {
      const quiet = new AbortController()
      let timer: NodeJS.Timeout | undefined
      const restart = (ms: number): void => {
        clearTimeout(timer)
        if (seconds === undefined) timer = setTimeout(() => quiet.abort(), ms)
      }
      restart(FIRST_OUTPUT_MS)
      const stopListening = terminal.onOutput(() => restart(QUIET_MS))
      const ms = seconds === undefined ? MAX_SETTLE_MS : Math.min(seconds, MAX_WAIT_SECONDS) * 1000
      await jobs.read(call.agent, id, { ms, signal: AbortSignal.any([call.signal, quiet.signal]) })
      stopListening()
      clearTimeout(timer)
    }

    async function execute(given: Input, call: ToolCall): Promise<z.infer<typeof output>> {
      const { agent } = call
      if (given.id && given.command) throw new BridleError('INVALID_ARGS', 'To type in an open terminal, use input.')
      const entry = given.id ? find(agent, given.id) : await open(given.command, call)
      const { id, terminal, screen } = entry
      // A program that is still starting may throw away what is typed.
      if (!given.id && given.input) await settle(entry, call)
      if (given.input) terminal.write(given.input.replaceAll(/\r?\n/g, '\r'))
      if (given.signal === 'KILL') await jobs.stop(agent, id, 'owner')
      else if (given.signal) terminal.write(KEYS[given.signal])
      const onlyReads = given.id && !given.input && !given.signal
      await settle(entry, call, given.wait ?? (onlyReads ? 0 : undefined))
      const job = jobs.list(agent).find((each) => each.id === id)!
      if (job.status !== 'running') opened.get(agent)!.delete(id)
      return { id, state: describeJob(job), screen: await screen.read(), exitCode: job.exitCode }
    }

    const tool = defineTool({
      name: 'terminal',
      description:
        'A sandboxed terminal, for interactive programs only (a REPL, a debugger, a prompt). Without `id`, opens one that runs `command`, or a shell. With `id`, types `input` (\\n is Enter) or sends `signal`. Returns what is new on the screen when output pauses, or after `wait` seconds.',
      input,
      output,
      card: 'terminal',
      timeoutMs: Infinity,
      title,
      execute,
      render: ({ state, screen }) => `${state}\n${screen || '(nothing new on the screen)'}`,
      view: ({ exitCode }) => ({ card: 'terminal', exitCode: exitCode ?? null }),
    })
    tools.register(ctx, tool)

    ctx.on('tools/pre-execute', async (call, next) => {
      if (call.tool !== tool) return next()
      const { id, input: typed } = call.input as Input
      const reason = (!id || typed) && (await sandbox.gap(call.agent))
      return alsoAsking(await next(), reason ? [{ kind: 'call', reason }] : [])
    })
  },
})
