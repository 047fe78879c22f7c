import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { secretMask } from './mask.ts'

const body = 'a1B2'.repeat(9)
const pem = (end: string) => `-----BEGIN RSA PRIVATE KEY-----\n${body}\n${body}==\n${end}`

test.each([
  [`KEY=sk-${body} next`, 'KEY=[masked] next'],
  [`one\nghp_${body}`, 'one\n[masked]'],
  [`"AKIA${'A1'.repeat(8)}"`, '"[masked]"'],
  [`eyJ${body}.eyJ${body}.${body};`, '[masked];'],
  ['postgres://app:hunter2@db.test:5432/shop', 'postgres://app:[masked]@db.test:5432/shop'],
  [`curl -H "Authorization: Bearer ${body}" x`, 'curl -H "Authorization: Bearer [masked]" x'],
  [`${pem('-----END RSA PRIVATE KEY-----')}\nafter`, '[masked]\nafter'],
  [pem('[cut]'), '[masked][cut]'],
])('%j is masked by its shape, in JSON text too', (text, masked) => {
  const mask = secretMask([])
  expect(mask(text)).toBe(masked)
  expect(JSON.parse(mask(JSON.stringify(text)))).toBe(masked)
})

test('ordinary text is left alone', () => {
  const text = `task-${body} sk-learn-is-a-library-for-python http://localhost:3000/@scope git@host.test:a/b ${'f0'.repeat(32)}`
  expect(secretMask(['postgres://app:secret@db'])(`${text} postgres://app:other`)).toBe(`${text} postgres://app:other`)
})

test('a known value is masked as it is, in JSON, in a URL, and where a cut leaves only its start', () => {
  const secret = fc
    .string({ minLength: 6, maxLength: 30 })
    .filter((middle) => !middle.includes('://'))
    .map((middle) => `Zq7${middle}endOf1t`)
  const property = fc.property(secret, fc.stringMatching(/^[a-c \n]*$/), (value, around) => {
    const mask = secretMask([value])
    for (const form of [value, encodeURIComponent(value)])
      expect(mask(around + form + around)).toBe(`${around}[masked]${around}`)
    expect(JSON.parse(mask(JSON.stringify({ around, value })))).toEqual({ around, value: '[masked]' })
    expect(mask(`${around}${value.slice(0, -2)}…`)).toBe(`${around}[masked]…`)
  })
  return fc.assert(property, { seed: 1 })
})
