import { existsSync } from 'node:fs'
import path from 'node:path'
import { definePlugin } from '#core/kernel/plugin'
import { readPatches, rowError } from '#core/kernel/rows'
import { isInside } from '#native-sandbox/paths'

const PATCHES = ['.bridle/patch.yml', '.bridle/patch.yaml']
const PLUGINS = '.bridle/plugins'

/** Lays a trusted project's own patch over the presets of its agents. */
export default definePlugin({
  inject: ['kernel', 'trust'],
  apply(ctx) {
    const { kernel, trust } = ctx
    for (const name of [...PATCHES, PLUGINS]) trust.covers(ctx, name)

    ctx.on('agent/patches', (cwd) => {
      const present = PATCHES.filter((name) => existsSync(path.join(cwd, name)))
      const status = present.length > 0 ? trust.status(cwd) : undefined
      if (status?.state !== 'trusted') return undefined
      const files = present.filter((name) => status.files.includes(name)).map((name) => path.join(cwd, name))
      for (const { file, id, preset, plugin = '' } of readPatches({ resources: kernel.resources, patches: files })) {
        if (!preset) throw rowError(file, id, `a project can change only presets: write "standard/${id}"`)
        const isModule = plugin.startsWith('.') || path.isAbsolute(plugin)
        // Anywhere else, an agent could rewrite the code, and trust would not notice.
        if (isModule && !isInside(path.join(cwd, PLUGINS), path.resolve(path.dirname(file), plugin))) {
          throw rowError(file, id, `a project's plugins must be in ${PLUGINS}`)
        }
      }
      return { files, version: `${cwd}:${status.digest}` }
    })
  },
})
