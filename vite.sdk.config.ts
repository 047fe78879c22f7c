import { defineConfig } from 'vite'

export default defineConfig({
  logLevel: 'warn',
  build: { ssr: 'harness/sdk/typescript/index.ts', outDir: 'dist/sdk', target: 'node22' },
})
