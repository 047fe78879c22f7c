import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

/** The window, built once for Electron and for browsers. */
export default defineConfig({
  root: 'renderer',
  logLevel: 'warn',
  plugins: [react()],
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // One file to start with: what lazy views share with it would otherwise be cut out into dozens.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] } } },
    // The largest is the icon set, which loads only for a plugin's UI.
    chunkSizeWarningLimit: 1000,
  },
})
