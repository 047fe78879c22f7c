import { parseArgs, type ParseArgsOptionsConfig } from 'node:util'
import type { Api } from '#api/server/api'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { startHarness } from '../harness.ts'

export interface Command {
  /** What follows `bridle` in the help, then a line of explanation and one for each option. */
  usage: string
  /** The profile that it boots unless `--profile` names another. */
  profile: string
  /** Returns the exit code. */
  run(args: string[], boot: Boot): Promise<number>
}

/** Boots the harness with the global options, runs `work`, and shuts down. */
export type Boot = (work: (ctx: Context, interrupted: AbortSignal) => Promise<number> | number) => Promise<number>

type Parsed<Options extends ParseArgsOptionsConfig> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true }>
>

export function usageError(problem: string): BridleError {
  return new BridleError('USAGE', `${problem}\nSee \`bridle --help\`.`)
}

export function parseOptions<const Options extends ParseArgsOptionsConfig>(
  args: string[],
  options: Options,
): Parsed<Options> {
  try {
    return parseArgs({ args, options, allowPositionals: true })
  } catch (error) {
    throw usageError(describeError(error).message)
  }
}

/** Standard output is about to carry a protocol, which a plugin's `console.log` must not break. */
export function reserveStdout(): void {
  globalThis.console = new console.Console(process.stderr)
}

export function apiOf(ctx: Context): Api {
  const api = ctx.get('api')
  if (api) return api
  throw usageError(`The profile ${ctx.kernel.profile} has no API to serve: add the bundle "api" to it.`)
}

export function interruption(): AbortSignal {
  const controller = new AbortController()
  // Once each: a second Ctrl-C ends the process the hard way.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort())
  // A reader such as `head` has had enough.
  process.stdout.on('error', () => controller.abort())
  return controller.signal
}

/** Cordis captures a stack for each effect and each service that is read. Boot errors name their row instead. */
function withoutStacks<T>(work: () => Promise<T>): Promise<T> {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = 0
  return work().finally(() => (Error.stackTraceLimit = limit))
}

export function booter(profile: string, patches: string[]): Boot {
  return async (work) => {
    const harness = await withoutStacks(() => startHarness({ profile, patches }))
    try {
      return await work(harness.ctx, interruption())
    } finally {
      await withoutStacks(harness.dispose)
    }
  }
}
