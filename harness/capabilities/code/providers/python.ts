import { createInterface } from 'node:readline'
import { finished } from 'node:stream/promises'
import * as z from 'zod/mini'
import type { Sandbox } from '#capabilities/sandbox/sandbox'
import type { Guest, GuestMessage, Program } from '../code.ts'
import { outOfMemory } from '../limits.ts'
import GUEST from './python-guest.py?raw'

/** The program shares a process with the code that writes these, so they are checked like any outside input. */
const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.int(), name: z.string(), input: z.string() }),
  z.object({
    type: z.literal('end'),
    returned: z.optional(z.string()),
    failure: z.optional(z.string()),
    outOfMemory: z.optional(z.boolean()),
  }),
])

const failed = (message: string): GuestMessage => ({ type: 'end', error: { code: 'CODE_FAILED', message } })

/** Runs a program in a Python of its own, confined like any command of its agent. */
export async function startPython(
  sandbox: Sandbox,
  interpreter: string,
  { agent, source, limits }: Program,
  send: (message: GuestMessage) => void,
): Promise<Guest> {
  const { memoryMb } = limits
  const python = await sandbox.spawn(agent, {
    argv: [interpreter, '-I', '-u', '-B', '-X', 'utf8', '-c', GUEST],
    stdin: true,
  })
  const write = (message: object): void => void python.stdin!.write(`${JSON.stringify(message)}\n`)
  let last: GuestMessage | undefined
  /** Bytes of calls that have no answer yet. The host holds them, so they count as the program's. */
  let held = 0
  const sizes = new Map<number, number>()

  function receive(line: string): void {
    const message = Message.parse(JSON.parse(line))
    if (message.type === 'call') {
      sizes.set(message.id, line.length)
      send(message)
    } else if (message.outOfMemory) last = { type: 'end', error: outOfMemory(memoryMb) }
    else last = message.failure ? failed(message.failure) : { type: 'end', returned: message.returned }
  }

  python.stderr.setEncoding('utf8').on('data', (text: string) => send({ type: 'print', text }))
  const lines = createInterface({ input: python.stdout }).on('line', (line) => {
    try {
      receive(line)
    } catch {
      send(failed('The program wrote to the channel that carries its calls.'))
    }
  })
  python.stdout.on('data', (chunk: Buffer) => {
    if ((held += chunk.length) <= (memoryMb * 2 ** 20) / 4) return
    lines.close()
    send({ type: 'end', error: outOfMemory(memoryMb) })
  })
  // The end is passed on only after the last of what was printed.
  void Promise.allSettled([finished(python.stdout), finished(python.stderr)])
    .then(() => python.exited)
    .then((exitCode) => send(last ?? failed(`Python exited with code ${exitCode} before the program had ended.`)))
  write({ source, memoryMb })

  return {
    reply(reply) {
      held -= sizes.get(reply.id) ?? 0
      write(reply)
    },
    stop: () => python.kill(),
  }
}
