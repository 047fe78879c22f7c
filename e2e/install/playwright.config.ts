import { defineConfig } from '@playwright/test'

export default defineConfig({
  testMatch: '*.install.ts',
  outputDir: '../../test-results/install',
  timeout: 600_000,
  expect: { timeout: 30_000 },
  use: { actionTimeout: 60_000 },
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
})
