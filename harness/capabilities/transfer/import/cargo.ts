import type { Attachments } from '#capabilities/attachments/attachments'
import { BridleError } from '#core/errors'
import type { ContentBlock } from '#core/llm/messages'
import { assertWithin } from '../limits.ts'

const LOST: ContentBlock = { type: 'text', text: '[An attachment was here. The imported log has no usable copy.]' }
const REFUSALS = /^(TOO_LARGE|BAD_IMAGE)$/

/**
 * The attachments that a log carries. Each is stored once a message names it, and checked as a dropped file is. A name
 * that the log does not carry means nothing, even if it is the hash of something stored here.
 */
export class Cargo {
  readonly #attachments: Attachments
  readonly #waiting = new Map<string, Buffer>()
  readonly #stored = new Map<string, ContentBlock>()
  #waitingBytes = 0

  constructor(attachments: Attachments) {
    this.#attachments = attachments
  }

  carry(name: string, bytes: Buffer): void {
    assertWithin('bytes of attachments waiting for their message', (this.#waitingBytes += bytes.length))
    this.#waiting.set(name, bytes)
  }

  /** A block for an image that a row holds itself. */
  image(bytes: Buffer): ContentBlock {
    const attachment = crypto.randomUUID()
    this.carry(attachment, bytes)
    return { type: 'image', attachment, mediaType: '' }
  }

  async resolve(sessionId: string, content: ContentBlock[]): Promise<ContentBlock[]> {
    const resolved: ContentBlock[] = []
    for (const block of content)
      resolved.push(block.attachment === undefined ? block : await this.#store(sessionId, block))
    return resolved
  }

  async #store(sessionId: string, block: ContentBlock): Promise<ContentBlock> {
    const name = block.attachment!
    const bytes = this.#waiting.get(name)
    const lost: ContentBlock = block.type === 'text' ? { type: 'text', text: block.text } : LOST
    if (!bytes) return this.#stored.get(name) ?? lost
    this.#waiting.delete(name)
    this.#waitingBytes -= bytes.length
    try {
      const stored =
        block.type === 'image'
          ? await this.#attachments.image(bytes)
          : (await this.#attachments.attach(sessionId, [{ name: block.name ?? 'file', bytes }]))[0]
      this.#stored.set(name, stored ?? lost)
      return stored ?? lost
    } catch (error) {
      if (error instanceof BridleError && REFUSALS.test(error.code)) return lost
      throw error
    }
  }
}
