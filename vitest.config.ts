import { defineConfig } from 'vitest/config'

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: 'scripts/build-launcher.ts',
    // The opt-in tests need large outside programs: see docs/development.md.
    include: [mode === 'optin' ? '**/*.optin.ts' : '**/*.test.{ts,tsx}'],
    // Much of a test's time is spent waiting for a process or a socket.
    maxWorkers: '100%',
    // People's plugins go through Bridle's own loader, as they do outside tests.
    server: { deps: { external: [/[?&]bridle-load=/] } },
    // These tests race real processes. One that needed a second try is marked so in the report.
    retry: process.env.CI ? 1 : 0,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}))
