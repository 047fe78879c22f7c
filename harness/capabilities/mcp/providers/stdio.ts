import { ReadBuffer, serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client'
import type { OwnedProcess } from '#capabilities/subprocess/subprocess'

const MAX_MESSAGE_BYTES = 64 * 2 ** 20
const LOG_CHARACTERS = 1500

/** The library's own transport would start a process that outlives a killed Bridle. */
export class OwnedStdio implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** The end of its standard error. */
  log = ''
  /** Why it ended. */
  ending?: string
  readonly #spawn: () => Promise<OwnedProcess>
  #child?: Promise<OwnedProcess>

  constructor(spawn: () => Promise<OwnedProcess>) {
    this.#spawn = spawn
  }

  async start(): Promise<void> {
    const child = await (this.#child = this.#spawn())
    child.stdin!.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.log = (this.log + text).slice(-LOG_CHARACTERS)))
    void this.#read(child)
      .then(
        async () => `It exited with code ${await child.exited}.`,
        () => `It sent a message of over ${MAX_MESSAGE_BYTES >> 20} MB, or its output broke off.`,
      )
      .then((ending) => {
        this.ending = ending
        void child.kill()
        this.onclose?.()
      })
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const child = await this.#child
    child?.stdin!.write(serializeMessage(message))
  }

  async close(): Promise<void> {
    const child = await this.#child?.catch(() => undefined)
    child?.stdin!.end()
    await child?.kill()
  }

  async #read({ stdout }: OwnedProcess): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES })
    for await (const chunk of stdout) {
      buffer.append(chunk as Buffer)
      for (;;) {
        try {
          const message = buffer.readMessage()
          if (!message) break
          this.onmessage?.(message)
        } catch (error) {
          // Servers often log to standard output.
          this.onerror?.(error as Error)
        }
      }
    }
  }
}
