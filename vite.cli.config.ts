import { defineConfig } from 'vite'
import manifest from './package.json' with { type: 'json' }
import { define, workers } from './scripts/harness-bundle.ts'

export default defineConfig({
  logLevel: 'warn',
  define,
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
  build: {
    ssr: true,
    rolldownOptions: {
      input: ['harness/hosts/cli/main.ts', ...workers],
    },
    outDir: 'dist/cli',
    target: 'node24',
    minify: true,
    // Flat, because code finds the package's root two folders above itself.
    assetsDir: '',
  },
})
