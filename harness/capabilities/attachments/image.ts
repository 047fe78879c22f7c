import { BridleError, describeError } from '#core/errors'
import { IMAGE_LIMITS } from '#core/llm/model-info'

export interface Image {
  bytes: Buffer
  mediaType: string
}

/** By content, since a provider refuses an image that is not of the type it is said to be. */
const SIGNATURES = {
  png: /^89504e470d0a1a0a/,
  jpeg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
  bmp: /^424d.{8}00000000/,
  tiff: /^(49492a00|4d4d002a)/,
}

const { maxSide, maxBytes } = IMAGE_LIMITS

/** The decoder cannot read GIF, so one is sent as it is or not at all. */
function checkGif(bytes: Buffer): Image {
  if (bytes.length <= maxBytes && Math.max(bytes.readUInt16LE(6), bytes.readUInt16LE(8)) <= maxSide) {
    return { bytes, mediaType: 'image/gif' }
  }
  throw new Error(`a GIF may have ${maxSide} pixels a side and ${maxBytes / 1e6} MB. Save it as a PNG`)
}

/** All decoding and encoding runs on the thread pool. */
async function shrink(bytes: Buffer, format: string): Promise<Image> {
  const { Transformer, ResizeFilterType, ResizeFit } = await import('@napi-rs/image')
  const { width, height, orientation = 1 } = await new Transformer(bytes).metadata(true)
  const side = Math.min(Math.max(width, height), maxSide)
  const isOversized = side < Math.max(width, height)
  // WebP is converted, because llama.cpp cannot read it.
  if (['png', 'jpeg'].includes(format) && !isOversized && orientation === 1 && bytes.length <= maxBytes) {
    return { bytes, mediaType: `image/${format}` }
  }
  const fitted = (): InstanceType<typeof Transformer> =>
    new Transformer(bytes).rotate().resize(side, side, ResizeFilterType.CatmullRom, ResizeFit.Inside)
  // PNG first, which keeps the text of a screenshot sharp.
  const png = format === 'jpeg' ? undefined : await fitted().png()
  if (png && png.length <= maxBytes) return { bytes: png, mediaType: 'image/png' }
  const jpeg = await fitted().jpeg(85)
  return { bytes: jpeg.length <= maxBytes ? jpeg : await fitted().jpeg(50), mediaType: 'image/jpeg' }
}

function formatOf(head: Buffer): string | undefined {
  return Object.entries(SIGNATURES).find(([, start]) => start.test(head.toString('hex', 0, 12)))?.[0]
}

/** The image in a form that every provider takes, or nothing if the bytes are not an image's. */
export async function fitImage(data: Uint8Array, name = 'The image'): Promise<Image | undefined> {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength)
  const format = formatOf(bytes)
  if (!format) return undefined
  try {
    return format === 'gif' ? checkGif(bytes) : await shrink(bytes, format)
  } catch (cause) {
    const problem = describeError(cause).message
    throw new BridleError('BAD_IMAGE', `${name} cannot be used: ${problem}.`, { cause })
  }
}
