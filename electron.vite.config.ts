import { defineConfig } from 'electron-vite'
import { define } from './scripts/harness-bundle.ts'

/** The renderer and the workers are not here: the app shares them with `bridle web` and the CLI. */
export default defineConfig({
  main: {
    define,
    build: {
      outDir: 'dist/main',
      minify: true,
      // Flat, because code finds the package's root two folders above itself.
      rolldownOptions: {
        input: 'main/index.ts',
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
