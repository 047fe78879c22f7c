import { expect, test } from 'vitest'
import manifest from '../package.json' with { type: 'json' }

test('every dependency is pinned, so that a release installs tomorrow what it did today', () => {
  const all = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.devDependencies }
  expect(Object.entries(all).filter(([, version]) => !/^\d+\.\d+\.\d+(-[\w.]+)?$/.test(version))).toEqual([])
})
