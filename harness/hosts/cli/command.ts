import { parseArgs, type ParseArgsOptionsConfig } from 'node:util'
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

export function booter(profile: string, patches: string[]): Boot {
  return async (work) => {
    const harness = await startHarness({ profile, patches })
    const interruption = new AbortController()
    // Once each: a second Ctrl-C ends the process the hard way.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interruption.abort())
    // A reader such as `head` has had enough.
    process.stdout.on('error', () => interruption.abort())
    try {
      return await work(harness.ctx, interruption.signal)
    } finally {
      await harness.dispose()
    }
  }
}
