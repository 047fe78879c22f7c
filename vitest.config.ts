import { defineConfig } from 'vitest/config'

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: 'scripts/build-launcher.ts',
    // The opt-in tests need large outside programs: see docs/development.md.
    include: [mode === 'optin' ? '**/*.optin.ts' : '**/*.test.{ts,tsx}'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}))
