import { createHash, randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { Transformer } from '@napi-rs/image'
import { expect, test } from 'vitest'
import { textOf, userMessage } from '#core/llm/messages'
import { IMAGE_LIMITS } from '#core/llm/model-info'
import { testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'

const plain = (width: number, height: number) =>
  Transformer.fromRgbaPixels(Buffer.alloc(width * height * 4, 255), width, height)

/** A JPEG whose EXIF data says that the camera was held on its side. */
function onItsSide(jpeg: Buffer) {
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex')
  return Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)])
}

test.each([
  ['too wide', () => plain(4000, 1000).png(), { format: 'png', width: 2000, height: 500 }],
  ['very thin', () => plain(1, 9000).png(), { format: 'png', width: 1, height: 2000 }],
  ['a BMP', () => plain(30, 20).bmp(), { format: 'png', width: 30, height: 20 }],
  ['a WebP', () => plain(30, 20).webp(), { format: 'png', width: 30, height: 20 }],
  ['on its side', async () => onItsSide(await plain(40, 20).jpeg()), { format: 'jpeg', width: 20, height: 40 }],
  ['too heavy', () => Transformer.fromRgbaPixels(randomBytes(4 * 1200 ** 2), 1200, 1200).png(), { format: 'jpeg' }],
])('an image that is %s is made to fit', async (_, make, expected) => {
  const { ctx } = await testHarness()
  const block = await ctx.attachments.image(await make())
  const bytes = await ctx.attachments.read(block!.attachment)
  expect(await new Transformer(bytes).metadata()).toMatchObject(expected)
  expect(block!.mediaType).toBe(`image/${expected.format}`)
  expect(bytes.length).toBeLessThanOrEqual(IMAGE_LIMITS.maxBytes)
})

test('an image that fits is stored as it is, under its hash, whatever its name says', async () => {
  const { ctx } = await testHarness()
  const bytes = await plain(8, 8).png()
  expect(await ctx.attachments.attach('id', [{ name: 'photo.jpg', bytes }])).toEqual([
    { type: 'image', mediaType: 'image/png', attachment: createHash('sha256').update(bytes).digest('hex') },
  ])
  await expect(ctx.attachments.read('../sessions.db')).rejects.toMatchObject({ code: 'NO_ATTACHMENT' })
})

test('a broken image is refused by name, and nothing of its message is stored', async () => {
  const { ctx, scratch } = await testHarness()
  const files = [
    { name: 'notes.txt', bytes: Buffer.from('fine') },
    { name: 'cut.png', bytes: (await plain(300, 300).png()).subarray(0, 60) },
  ]
  await expect(ctx.attachments.attach('id', files)).rejects.toThrow('cut.png cannot be used')
  expect(existsSync(path.join(scratch.home, 'attachments'))).toBe(false)
})

test('short text goes in the message, and any other file where a sandboxed command can read it', async () => {
  const { ctx, newAgent } = await testHarness({
    script({ messages }) {
      const saved = /saved at (.*)/.exec(messages.at(-1)!.content)?.[1]
      return saved ? call('bash', { command: `wc -c < '${saved}'` }) : { text: 'Done.' }
    },
  })
  const agent = await newAgent()
  const blocks = await ctx.attachments.attach(agent.id, [
    { name: '笔记.txt', bytes: Buffer.from('\uFEFF税率') },
    { name: '../../report.pdf', bytes: Buffer.alloc(123) },
  ])
  expect(textOf(blocks)).toContain('Attached file "笔记.txt":\n税率')
  agent.followup(userMessage(blocks))
  await agent.idle()
  expect(toolResults(agent)[0]!.text).toContain('123')
})
