import type { MessagePortMain } from 'electron'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connect } from '#api/client'
import { makeScratch, scratchEnv } from '#testing/scratch'
import { startScriptedModel } from '#testing/scripted-model'
import { startLocalBackend } from './local-backend.ts'

// Under Node the package would download its binary. Nothing here calls it.
vi.mock('electron', () => ({}))

test('the app learns when agents work, and a page that goes away stops none', async () => {
  const scratch = makeScratch()
  const reply = Promise.withResolvers<void>()
  const model = await startScriptedModel([{ text: 'Done', hold: reply.promise }])
  const backend = await startLocalBackend({ profile: 'desktop', env: scratchEnv(scratch, model.url) })
  onTestFinished(async () => {
    await backend.dispose()
    model.close()
    scratch.remove()
  })
  const openPage = () => {
    const { port1: page, port2: port } = new MessageChannel()
    backend.attach({
      postMessage: (text: string) => port.postMessage(text),
      on: (event: string, listener: (value: unknown) => void) => port.on(event, (data) => listener({ data })),
    } as unknown as MessagePortMain)
    onTestFinished(() => page.close())
    return {
      page,
      api: connect({ send: (text) => page.postMessage(text), onMessage: (hear) => page.on('message', hear) }),
    }
  }
  const told: boolean[] = []
  backend.onWork!((isWorking) => told.push(isWorking))

  const first = openPage()
  const { id } = await first.api.call('sessions.create', { cwd: scratch.cwd })
  await first.api.call('agents.send', { id, text: 'Work' })
  first.page.close()
  await expect.poll(() => model.requests.length, { timeout: 30_000 }).toBe(1)
  expect(told).toEqual([false, true])
  reply.resolve()
  expect(await openPage().api.call('agents.wait', { id })).toMatchObject({ answer: 'Done' })
  expect(told).toEqual([false, true, false])
})
