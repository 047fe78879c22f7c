import { setMaxListeners } from 'node:events'
import { describeError } from '#core/errors'
import type { GuestMessage, Program, ProgramResult, Runtime } from '../code.ts'
import { MAX_OUTPUT_CHARS, outOfTime, tooManyCalls, tooMuchOutput } from '../limits.ts'

const TICK_MS = 100
const STOPPED = { code: 'CANCELLED', message: 'The program was stopped.' }

/** Runs a program under the limits that every runtime shares. They are kept here, where the program cannot reach. */
export async function supervise(runtime: Runtime, program: Program, signal: AbortSignal): Promise<ProgramResult> {
  const { limits } = program
  const ended = Promise.withResolvers<Omit<ProgramResult, 'printed'>>()
  const over = new AbortController()
  setMaxListeners(0, over.signal)
  const open = new Set<Promise<unknown>>()
  let printed = ''
  let calls = 0

  function end(result: Omit<ProgramResult, 'printed'>): void {
    ended.resolve(result)
    over.abort()
  }

  function receive(message: GuestMessage): void {
    if (over.signal.aborted) return
    if (message.type === 'end') {
      const { returned, error } = message
      end((returned?.length ?? 0) > MAX_OUTPUT_CHARS ? { error: tooMuchOutput } : { returned, error })
    } else if (message.type === 'print') {
      printed += message.text
      program.onPrint(message.text)
      if (printed.length > MAX_OUTPUT_CHARS) end({ error: tooMuchOutput })
    } else if (++calls > limits.calls) {
      end({ error: tooManyCalls(limits.calls) })
    } else {
      const { id, name, input } = message
      const call: Promise<unknown> = program
        .onCall(name, input, over.signal)
        .then(
          (value) => ({ id, value }),
          (error: unknown) => ({ id, error: describeError(error) }),
        )
        .then((reply) => open.delete(call) && !over.signal.aborted && guest.reply(reply))
        .catch((error: unknown) => end({ error: describeError(error) }))
      open.add(call)
    }
  }

  const guest = await runtime(program, receive)
  // Counted in ticks and not by the clock, so that a laptop's sleep is not held against the program.
  let usedMs = 0
  const clock = setInterval(() => {
    if (guest.busy?.() || open.size === 0) usedMs += TICK_MS
    if (usedMs > limits.seconds * 1000) end({ error: outOfTime(limits.seconds) })
  }, TICK_MS)
  signal.addEventListener('abort', () => end({ error: STOPPED }), { signal: over.signal })
  if (signal.aborted) end({ error: STOPPED })
  const result = await ended.promise
  clearInterval(clock)
  await Promise.all([guest.stop(), ...open])
  return { printed, ...result }
}
