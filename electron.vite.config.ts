import { defineConfig } from 'electron-vite'
import { define, workers } from './scripts/harness-bundle.ts'

/** The renderer is not here: browsers use the same build, from vite.web.config.ts. */
export default defineConfig({
  main: {
    define,
    build: {
      outDir: 'dist/main',
      minify: true,
      // Flat, because code finds the package's root two folders above itself.
      rolldownOptions: {
        input: ['main/index.ts', ...workers],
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
