import { defineConfig } from '@playwright/test'
import { findElectron } from './e2e/support/programs.ts'

export default defineConfig<{ host: 'chromium' | 'electron' }>({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 2,
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'chromium', use: { host: 'chromium' } },
    ...(findElectron() ? [{ name: 'electron', use: { host: 'electron' as const } }] : []),
  ],
})
