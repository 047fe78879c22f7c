import { expect, test } from 'vitest'
import { importProblem } from './import-rules.ts'

test.each([
  ['harness/core/loop/request.ts', 'harness/capabilities/fs/fs.ts'],
  ['harness/capabilities/shell/bash.ts', 'harness/capabilities/fs/local-fs.plugin.ts'],
  ['harness/capabilities/shell/bash.ts', 'harness/api/contract.ts'],
  ['renderer/app/frame.tsx', 'harness/core/errors.ts'],
  ['renderer/app/frame.tsx', 'harness/api/server/api.ts'],
  ['renderer/app/frame.tsx', 'renderer/features/chat/index.tsx'],
  ['native-sandbox/policy.ts', 'harness/core/errors.ts'],
  ['harness/hosts/cli/app.ts', 'npm:electron'],
])('%s may not import %s', (from, target) => {
  expect(importProblem(from, target)).toBeTypeOf('string')
})

test.each([
  ['harness/capabilities/shell/bash.ts', 'harness/capabilities/fs/fs.ts'],
  ['renderer/features/chat/index.tsx', 'harness/api/log.ts'],
  ['preload/index.ts', 'npm:electron'],
])('%s may import %s', (from, target) => {
  expect(importProblem(from, target)).toBeUndefined()
})
