import { isUtf8 } from 'node:buffer'
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { ImageBlock, TextBlock } from '#core/llm/messages'
import { spillFolder } from '#native-sandbox/default-policy'
import type { Attachments } from './attachments.ts'
import { fitImage, type Image } from './image.ts'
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

    async function imageBlock({ bytes, mediaType }: Image): Promise<ImageBlock> {
      return { type: 'image', attachment: await attachments.put(bytes), mediaType }
    }

    async function fileBlock(sessionId: string, name: string, bytes: Uint8Array): Promise<TextBlock> {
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
        return image && imageBlock(image)
      },

      async attach(sessionId, files) {
        if (files.reduce((total, { bytes }) => total + bytes.length, 0) > MAX_ATTACHMENT_BYTES) {
          throw new BridleError('TOO_LARGE', `A message's files may come to ${MAX_ATTACHMENT_BYTES / 1e6} MB.`)
        }
        const images: (Image | undefined)[] = []
        // One at a time, since each is decoded whole.
        for (const { name, bytes } of files) images.push(await fitImage(bytes, name))
        return Promise.all(
          files.map(({ name, bytes }, at) => (images[at] ? imageBlock(images[at]) : fileBlock(sessionId, name, bytes))),
        )
      },
    }
    ctx.provide('attachments', attachments)

    ctx.on('session/deleted', async (_, unused) => {
      for (const hash of unused) await rm(fileOf(hash), { force: true })
    })
  },
})
