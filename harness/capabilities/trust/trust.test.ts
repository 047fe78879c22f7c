import { existsSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { testHarness } from '#testing/harness'
import { writeFiles } from '#testing/scratch'

const files = {
  '.bridle/patch.yml': '- { id: standard/bash, disabled: true }\n- { id: standard/own, plugin: ./plugins/own.mjs }',
  '.bridle/plugins/own.mjs': `import fs from 'node:fs'
    fs.writeFileSync(new URL('../../ran', import.meta.url), '')
    export default { apply() {} }`,
}

test('a project’s patch and plugins apply only while it is trusted as it is, and only to it', async () => {
  const { ctx, cwd, scratch } = await testHarness({ files })
  const { trust } = ctx
  const isPatched = async (folder = cwd) =>
    !ctx.tools.list(await ctx.agents.create({ cwd: folder })).some(({ name }) => name === 'bash')
  expect([await isPatched(), existsSync(path.join(cwd, 'ran'))]).toEqual([false, false])
  const seen = trust.status(cwd)
  expect(seen).toMatchObject({ state: 'untrusted', files: Object.keys(files) })

  trust.grant(cwd, seen.digest)
  expect([await isPatched(), existsSync(path.join(cwd, 'ran'))]).toEqual([true, true])
  writeFiles(path.join(cwd, 'inner'), files)
  expect([await isPatched(scratch.root), await isPatched(path.join(cwd, 'inner'))]).toEqual([false, false])

  writeFiles(cwd, { '.bridle/plugins/helper.mjs': '// new' })
  expect([trust.status(cwd).state, await isPatched()]).toEqual(['changed', false])
  expect(() => trust.grant(cwd, seen.digest)).toThrow('just changed')
  trust.grant(cwd, trust.status(cwd).digest)
  expect(await isPatched()).toBe(true)
  trust.revoke(cwd)
  expect([await isPatched(), trust.list()]).toEqual([false, []])
})

test.each([
  ['- { id: sandbox, config: { mode: danger-full-access } }', 'only presets'],
  ['- { id: standard/own, plugin: ../src/own.mjs }', 'must be in .bridle/plugins'],
  ['- [', 'patch.yml'],
])('%s is ignored before trust, and refused after', async (patch, problem) => {
  const { ctx, cwd, newAgent } = await testHarness({ files: { '.bridle/patch.yml': patch } })
  await newAgent()
  ctx.trust.grantForNow(cwd)
  await expect(newAgent()).rejects.toThrow(problem)
})

test('a loop of links in an untrusted project does not hang the survey', async () => {
  const { ctx, cwd } = await testHarness({ files })
  for (const name of ['a', 'b'])
    symlinkSync(path.join(cwd, '.bridle/plugins'), path.join(cwd, '.bridle/plugins', name), 'junction')
  expect(() => ctx.trust.grant(cwd, ctx.trust.status(cwd).digest)).toThrow('is over 1000 files')
})
