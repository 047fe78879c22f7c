import { compactionPoint } from '#capabilities/compaction/tokens'
import { suggestPaths } from '#capabilities/mentions/suggest'
import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

/** How long after start-up, or after the last write, the search index catches up. */
const QUIET_MS = 3000

export default definePlugin({
  inject: ['api', 'agents', 'attachments', 'commands', 'llm', 'search'],
  apply(ctx) {
    const { api, agents, attachments, commands, llm, search } = ctx

    api.method(ctx, 'sessions.search', (query) => search.find(query))
    api.method(ctx, 'attachments.read', async ({ hash }) => (await attachments.read(hash)).toString('base64'))
    api.method(ctx, 'commands.list', async ({ id = '', cwd, preset }) => {
      const listed = await commands.list(agents.get(id) ?? { cwd, scope: await agents.presetScope(preset, cwd) })
      return listed.map(({ name, description, hint }) => ({ name, description, hint }))
    })
    api.method(ctx, 'mentions.paths', ({ cwd, typed }) => suggestPaths(resolveFolder(cwd), typed))
    api.method(ctx, 'context.limits', async ({ model }) => {
      const info = await llm.model(model)
      return { window: info.contextWindow, compactAt: compactionPoint(info) }
    })

    // A failure shows itself at the next search, which does the same work.
    const quiet = setTimeout(() => void search.prepare().catch(() => {}), QUIET_MS).unref()
    ctx.on('session/stored', () => void quiet.refresh())
    ctx.effect(() => () => clearTimeout(quiet))
  },
})
