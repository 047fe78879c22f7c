import fs from 'node:fs'
import { Readable } from 'node:stream'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { testScratch } from '#testing/harness'
import { captureOutput } from './output.ts'

function* chunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
}

test('the head and tail are whole characters of the output, and the spill is all of it', async () => {
  const { root } = testScratch()
  const unit = fc.array(fc.constantFrom('a', 'é', '漢', '😀', '\n'), { minLength: 1, maxLength: 7 })
  const property = fc.asyncProperty(
    unit,
    fc.integer({ min: 1, max: 40_000 }),
    fc.integer({ min: 997, max: 70_000 }),
    async (characters, times, size) => {
      const whole = characters.join('').repeat(times)
      const { text, spillPath } = await captureOutput(
        Readable.from(chunks(Buffer.from(whole), size)),
        () => root,
        () => {},
      )
      if (!spillPath) return text === whole
      const [head, tail] = text.split(/\n\[\d+ of \d+ bytes left out.*\n/)
      expect(whole.startsWith(head) && whole.endsWith(tail)).toBe(true)
      expect(Buffer.byteLength(text)).toBeLessThan(31_000)
      expect(fs.readFileSync(spillPath, 'utf8') === whole).toBe(true)
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

test('a spill that cannot be written loses neither the head nor the tail', async () => {
  const { root } = testScratch()
  fs.writeFileSync(`${root}/file`, '')
  const output = Readable.from([Buffer.from(`first\n${'x\n'.repeat(50_000)}last\n`)])
  const { text } = await captureOutput(
    output,
    () => `${root}/file/spill`,
    () => {},
  )
  expect(text).toMatch(/^first\n[^]*Only the first 0 bytes could be saved[^]*\nlast\n$/)
})
