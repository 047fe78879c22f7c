import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { testHarness, testScratch } from '#testing/harness'
import { writeFiles } from '#testing/scratch'

test.skipIf(process.platform === 'win32')(
  "started without a terminal, the app takes the login shell's PATH",
  async () => {
    const scratch = testScratch()
    writeFiles(scratch.root, {
      '.bash_profile': 'echo Welcome; PATH="$HOME/my tools:$PATH"',
      'my tools/greet': '#!/bin/sh\necho hello',
    })
    fs.chmodSync(`${scratch.root}/my tools/greet`, 0o755)
    const env = { HOME: scratch.root, SHELL: '/bin/bash', PATH: '/usr/bin:/bin:/only/ours' }
    const { ctx, cwd } = await testHarness({ scratch, env, profile: 'desktop' })
    const greet = await ctx.subprocess.spawn({ argv: ['greet'], cwd })
    expect(await text(greet.stdout)).toBe('hello\n')
    expect((await ctx.subprocess.environment()).PATH).toMatch(/:\/only\/ours/)
  },
)

test('a login shell that cannot run leaves PATH as it was', async () => {
  const { ctx } = await testHarness({ env: { SHELL: '/missing/shell', PATH: '/usr/bin:/bin' }, profile: 'desktop' })
  expect((await ctx.subprocess.environment()).PATH).toBe('/usr/bin:/bin')
})
