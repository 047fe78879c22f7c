import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Readable } from 'node:stream'
import * as z from 'zod/mini'
import type { Subprocess } from '#capabilities/subprocess/subprocess'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { validate } from '#core/validate'
import { findProgram } from '#native-sandbox/programs'
import type { Hook } from './config.ts'

const DEFAULT_SECONDS = 600
const MAX_OUTPUT = 2 ** 24

const words = z.nullish(z.string())
const fields = z.nullish(z.record(z.string(), z.unknown()))
const Output = z.object({
  continue: z.nullish(z.boolean()),
  stopReason: words,
  systemMessage: words,
  decision: z.nullish(z.enum(['approve', 'block'])),
  reason: words,
  hookSpecificOutput: z.nullish(
    z.object({
      additionalContext: words,
      permissionDecision: z.nullish(z.enum(['allow', 'deny', 'ask', 'defer'])),
      permissionDecisionReason: words,
      updatedInput: fields,
      decision: z.nullish(
        z.object({
          behavior: z.enum(['allow', 'deny']),
          message: words,
          updatedInput: fields,
          interrupt: z.nullish(z.boolean()),
        }),
      ),
    }),
  ),
})

/** What a hook wants, whichever way it said it. */
export interface Answer {
  verdict?: 'allow' | 'ask' | 'block'
  reason?: string
  /** Why the whole turn is to end. */
  halt?: string
  context?: string
  input?: Record<string, unknown>
  /** For the person. */
  message?: string
  failure?: string
}

function answerOf({ event }: Hook, stdout: string): Answer {
  const isContext = event === 'SessionStart' || event === 'UserPromptSubmit'
  if (!/^\{.*\}$/s.test(stdout)) return isContext ? { context: stdout } : { message: stdout }
  const output = validate(Output, JSON.parse(stdout), 'BAD_HOOK', 'Its JSON output is not valid')
  const { additionalContext, permissionDecision, permissionDecisionReason, updatedInput, decision } =
    output.hookSpecificOutput ?? {}
  const verdicts = {
    approve: 'allow',
    allow: 'allow',
    ask: 'ask',
    defer: 'ask',
    deny: 'block',
    block: 'block',
  } as const
  // The input of a call that is up for approval has been judged already, so it cannot be swapped.
  const said =
    (decision?.updatedInput && decision.behavior === 'allow' ? 'ask' : decision?.behavior) ??
    permissionDecision ??
    output.decision
  const reason = decision?.message ?? permissionDecisionReason ?? output.reason ?? undefined
  return {
    verdict: said ? verdicts[said] : undefined,
    reason,
    halt:
      output.continue === false || decision?.interrupt
        ? output.stopReason || reason || 'It gave no reason.'
        : undefined,
    context: additionalContext ?? undefined,
    input: updatedInput ?? undefined,
    message: output.systemMessage ?? undefined,
  }
}

async function textOf(stream: Readable): Promise<string> {
  let text = ''
  for await (const piece of stream.setEncoding('utf8')) if (text.length < MAX_OUTPUT) text += piece as string
  return text.trim()
}

function argvOf({ command, args, shell }: Hook, project: string, searchPath?: string): string[] {
  // Found here, since a hook means the project's own `python` when that is first on PATH.
  const program = args && (findProgram(command, /[\\/]/.test(command) ? '' : searchPath) ?? command)
  if (program) return [program, ...args].map((word) => word.replaceAll('${CLAUDE_PROJECT_DIR}', () => project))
  const isWindows = process.platform === 'win32'
  // The bash.exe on a Windows PATH is WSL's.
  const bash = isWindows
    ? path.join(findProgram('git.exe', searchPath) ?? '', '../../bin/bash.exe')
    : (findProgram('bash', searchPath) ?? '/bin/sh')
  if (shell !== 'powershell' && path.isAbsolute(bash) && existsSync(bash))
    return [bash, ...(bash === '/bin/sh' ? [] : ['--norc']), '-c', command]
  return [isWindows ? 'powershell.exe' : 'pwsh', '-NoProfile', '-NonInteractive', '-Command', command]
}

/** Never rejects. As in both formats, only exit code 2 blocks: any other failure is shown, and the work goes on. */
export async function runHook(
  subprocess: Pick<Subprocess, 'environment' | 'spawn'>,
  hook: Hook,
  { cwd, project }: Agent,
  payload: object,
  stop: AbortSignal,
): Promise<Answer> {
  const seconds = hook.timeout ?? (hook.event === 'SessionEnd' ? 1.5 : DEFAULT_SECONDS)
  const late = AbortSignal.timeout(Math.ceil(Math.min(seconds, 86_400) * 1000))
  const signal = AbortSignal.any([stop, late])
  try {
    const argv = argvOf(hook, project, (await subprocess.environment()).PATH)
    const child = await subprocess.spawn({ argv, cwd, env: { CLAUDE_PROJECT_DIR: project }, stdin: true })
    // Only while it runs: what it leaves in the background is its own affair.
    const kill = (): void => void child.kill()
    signal.addEventListener('abort', kill)
    if (signal.aborted) kill()
    child.stdin!.on('error', () => {}).end(`${JSON.stringify(payload)}\n`)
    const [stdout, stderr, code] = await Promise.all([textOf(child.stdout), textOf(child.stderr), child.exited])
    signal.removeEventListener('abort', kill)
    if (signal.aborted) return stop.aborted ? {} : { failure: `It was ended after ${seconds} s.` }
    if (code === 2) return { verdict: 'block', reason: stderr || undefined }
    return code === 0 ? answerOf(hook, stdout) : { failure: `Exit code ${code}. ${stderr || stdout}`.trim() }
  } catch (error) {
    return { failure: describeError(error).message }
  }
}
