import { defineConfig, type Plugin } from 'vite'
import manifest from './package.json' with { type: 'json' }
import { define, workers } from './scripts/harness-bundle.ts'

const BUILTIN = '\0builtin:'

/** Importing one of Node's modules reads every export, and so loads all that it would have loaded only on use. */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  enforce: 'pre',
  resolveId: (id) => (/^node:(fs|util|crypto|buffer|stream|url|os|events)$/.test(id) ? BUILTIN + id : undefined),
  load: (id) =>
    id.startsWith(BUILTIN) ? `module.exports = process.getBuiltinModule('${id.slice(BUILTIN.length)}')` : undefined,
}

export default defineConfig({
  logLevel: 'warn',
  define,
  plugins: [requireBuiltins],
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
