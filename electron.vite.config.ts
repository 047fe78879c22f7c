import { defineConfig } from 'electron-vite'

/** The renderer is not here: browsers use the same build, from vite.web.config.ts. */
export default defineConfig({
  main: {
    build: {
      outDir: 'dist/main',
      minify: true,
      // Flat, because code finds the package's root two folders above itself.
      rolldownOptions: {
        input: [
          'main/index.ts',
          'harness/capabilities/code/providers/isolate-worker.ts',
          'harness/capabilities/web/providers/markdown-worker.ts',
          'harness/capabilities/checkpoints/providers/checkpoint-worker.ts',
        ],
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      outDir: 'dist/preload',
      // A sandboxed preload script cannot be an ES module.
      rolldownOptions: { input: 'preload/index.ts', output: { format: 'cjs', entryFileNames: '[name].cjs' } },
    },
  },
})
