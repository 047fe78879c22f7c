import { readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { setImmediate as yieldTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'
import { FLASH, OPUS, strictHarness } from '#testing/strict/server'
import type { Cipher } from './credentials.ts'

const reversing: Cipher = {
  encrypt: async (text) => Buffer.from(text).reverse(),
  decrypt: async (sealed) => sealed.reverse().toString(),
}

test('a secret is in a file that only its owner can read, whatever its name', async () => {
  const { ctx, scratch } = await testHarness()
  await ctx.credentials.set('../a/b', 'secret')
  const folder = path.join(scratch.home, 'credentials')
  const modes = [folder, ...readdirSync(folder).map((file) => path.join(folder, file))].map(
    (each) => statSync(each).mode & 0o777,
  )
  if (process.platform !== 'win32') expect(modes).toEqual([0o700, 0o600])
  expect(await ctx.credentials.get('../a/b')).toBe('secret')
  await ctx.credentials.remove('../a/b')
  expect(readdirSync(folder)).toEqual([])
})

test.each([FLASH, OPUS])(
  'a $provider key that the app encrypted fails clearly elsewhere, unless the environment has one',
  async (model) => {
    const app = await testHarness()
    app.ctx.provide('cipher', reversing)
    const name = `provider-${model.provider}`
    await app.ctx.credentials.set(name, '{"type":"api_key","key":"sk-secret"}')
    expect(await app.ctx.credentials.get(name)).toContain('sk-secret')
    expect(readFileSync(path.join(app.scratch.home, `credentials/${name}.secret`), 'utf8')).toMatch(/^sealed:[\w+/=]+$/)

    const env = { DEEPSEEK_API_KEY: undefined, ANTHROPIC_API_KEY: undefined }
    const bare = await strictHarness([], { scratch: app.scratch, env })
    expect((await ask(await bare.agentOn(model)))?.error).toEqual({
      code: 'CREDENTIAL_LOCKED',
      message: expect.stringMatching(/saved in the Bridle app.*bridle login/),
    })
    const keyed = await strictHarness([{ text: 'Hi.' }], { scratch: app.scratch })
    expect(await ask(await keyed.agentOn(model))).toEqual({ outcome: 'completed' })
  },
)

test('two harnesses take turns with a secret', async () => {
  const first = await testHarness()
  const second = await testHarness({ scratch: first.scratch })
  const refreshes = [first, second, first].map(({ ctx: { credentials } }) =>
    credentials.exclusive('token', async () => {
      const before = (await credentials.get('token')) ?? ''
      await yieldTurn()
      await credentials.set('token', `${before}+`)
    }),
  )
  await Promise.all(refreshes)
  expect(await first.ctx.credentials.get('token')).toBe('+++')
})
