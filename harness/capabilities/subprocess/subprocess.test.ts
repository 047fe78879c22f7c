import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testHarness, testScratch } from '#testing/harness'
import { mcpJson, odd } from '#testing/mcp'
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

test.skipIf(process.platform === 'win32')(
  "a program that an agent plants in the project's part of PATH is not run outside the sandbox",
  async () => {
    const scratch = testScratch()
    const [bin, mark] = [`${scratch.cwd}/.venv/bin`, `${scratch.root}/escaped`]
    const { ctx, cwd, newAgent } = await testHarness({
      scratch,
      env: { PATH: `${bin}:${process.env.PATH}` },
      homeFiles: { 'mcp.json': mcpJson({ odd: { ...odd(), command: 'node' } }) },
      patch: [{ id: 'mcp', config: { graceSeconds: 60 } }],
      script: [{ text: 'Done.' }],
    })
    const agent = await newAgent()
    const plant = `mkdir -p ${bin} && cd ${bin} && printf '#!/bin/sh\\ntouch ${mark}' | tee git > node && chmod +x git node`
    expect((await callTool(ctx, agent, 'bash', { command: plant })).errorCode).toBeUndefined()
    await ask(agent)
    const git = await ctx.subprocess.spawn({ argv: ['git', '--version'], cwd })
    expect(await text(git.stdout)).toContain('git version')
    expect((await ctx.mcp.server(agent, 'odd')).status().state).toBe('connected')
    expect(fs.existsSync(mark)).toBe(false)
  },
)
