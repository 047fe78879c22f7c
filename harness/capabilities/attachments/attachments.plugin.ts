import { isUtf8 } from 'node:buffer'
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { spillFolder } from '#native-sandbox/default-policy'
import type { Attachments } from './attachments.ts'
import { fitImage } from './image.ts'
import { MAX_ATTACHMENT_BYTES } from './limits.ts'

const MAX_INLINE_BYTES = 40_000

/** Whole or not at all, since the name promises the content. */
async function writeWhole(file: string, bytes: Uint8Array): Promise<void> {
  const draft = path.join(path.dirname(file), crypto.randomUUID())
  await mkdir(path.dirname(file), { recursive: true })
  try {
    await writeFile(draft, bytes, { mode: 0o600 })
    await rename(draft, file)
  } finally {
    await rm(draft, { force: true })
  }
}

export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const { home } = ctx.kernel
    const fileOf = (hash: string): string => {
      if (/^[\da-f]{64}$/.test(hash)) return path.join(home, 'attachments', hash)
      throw new BridleError('NO_ATTACHMENT', `"${hash}" is not the hash of an attachment.`)
    }

    const attachments: Attachments = {
      read: async (hash) =>
        readFile(fileOf(hash)).catch((cause: unknown) => {
          throw new BridleError('NO_ATTACHMENT', 'This attachment is no longer stored. Attach it again.', { cause })
        }),

      async put(bytes) {
        const hash = Buffer.from(await crypto.subtle.digest('SHA-256', new Uint8Array(bytes))).toString('hex')
        await writeWhole(fileOf(hash), bytes)
        return hash
      },

      async image(bytes) {
        const image = await fitImage(bytes)
        return image && { type: 'image', attachment: await attachments.put(image.bytes), mediaType: image.mediaType }
      },

      async attach(sessionId, name, bytes) {
        if (bytes.length > MAX_ATTACHMENT_BYTES) {
          throw new BridleError('TOO_LARGE', `${name} is over the limit of ${MAX_ATTACHMENT_BYTES / 1e6} MB.`)
        }
        const image = await attachments.image(bytes)
        if (image) return image
        const attachment = await attachments.put(bytes)
        const block = { type: 'text', attachment, name } as const
        const heading = `Attached file ${JSON.stringify(name)}`
        if (bytes.length <= MAX_INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0)) {
          return { ...block, text: `${heading}:\n${new TextDecoder().decode(bytes)}` }
        }
        // The agent can read its spill folder, and cannot plant a link there for this write to follow.
        const safeName = name.replaceAll(/[^\p{L}\p{N}._-]/gu, '_').slice(-60)
        const copy = path.join(spillFolder(home, sessionId), `${attachment.slice(0, 8)}-${safeName}`.toWellFormed())
        await writeWhole(copy, bytes)
        return { ...block, text: `${heading} (${bytes.length} bytes) is saved at ${copy}` }
      },
    }
    ctx.provide('attachments', attachments)
  },
})
