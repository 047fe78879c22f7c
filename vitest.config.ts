import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['**/*.test.{ts,tsx}'],
    globalSetup: 'scripts/build-launcher.ts',
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
})
