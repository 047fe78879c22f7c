import { expect, onTestFinished, test, vi } from 'vitest'
import { testHarness } from '#testing/harness'
import { doctorCommand } from './doctor.ts'

async function doctor(args, patch) {
  const { ctx } = await testHarness({ patch })
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  const code = await doctorCommand.run(args, async (use) => use(ctx, new AbortController().signal))
  return { code, output: log.mock.calls.join('\n') }
}

test('doctor shows what is enforced', async () => {
  expect(await doctor([])).toEqual({
    code: 0,
    output: expect.stringMatching(/denied a test write[^]*No outside network/),
  })
})

test('doctor fails, with the reason, where no backend works', async () => {
  const backend = process.platform === 'linux' ? 'seatbelt' : 'bwrap'
  const { code, output } = await doctor(['--json'], [{ id: 'sandbox', config: { backend } }])
  expect(code).toBe(1)
  expect(JSON.parse(output).rejected).toMatchObject([{ backend, reason: expect.any(String) }])
})
