import { defineConfig } from 'vite'
import manifest from './package.json' with { type: 'json' }

export default defineConfig({
  logLevel: 'warn',
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
  build: {
    ssr: true,
    rolldownOptions: {
      input: [
        'harness/hosts/cli/main.ts',
        'harness/capabilities/code/providers/isolate-worker.ts',
        'harness/capabilities/web/providers/markdown-worker.ts',
        'harness/capabilities/checkpoints/providers/checkpoint-worker.ts',
      ],
    },
    outDir: 'dist/cli',
    target: 'node24',
    minify: true,
    // Flat, because code finds the package's root two folders above itself.
    assetsDir: '',
  },
})
