import type { Usage } from './messages.ts'

/** US dollars for a million tokens. */
export type Prices = Record<'input' | 'cacheRead' | 'cacheWrite' | 'output', number>

export interface ImageLimits {
  /** Pixels on the longer side. */
  maxSide: number
  /** Before base64. */
  maxBytes: number
}

export interface ModelInfo {
  id: string
  name: string
  /** Input and output together, in tokens. */
  contextWindow: number
  /** The most that a request asks for, and so the room that it needs in the window. */
  maxOutput: number
  /** From least thinking to most. Empty if there is no choice. */
  efforts: string[]
  /** The one that applies when a `ModelRef` names none. */
  defaultEffort?: string
  /** Absent if the model cannot see. It then gets a note in place of each image. */
  images?: ImageLimits
  prices?: Prices
}

/** Within every provider's limits, so that an image still fits after a switch of model. */
export const IMAGE_LIMITS: ImageLimits = { maxSide: 2000, maxBytes: 3_750_000 }

export function costOf({ input, cacheRead, cacheWrite, output }: Usage, prices: Prices): number {
  const inputCost = input * prices.input + cacheRead * prices.cacheRead + cacheWrite * prices.cacheWrite
  return (inputCost + output * prices.output) / 1e6
}
