import type { McpServer } from '#capabilities/mcp/mcp'
import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'mcp'],
  apply(ctx) {
    const { api, mcp } = ctx
    const find = ({ cwd, name }: { cwd: string; name: string }): Promise<McpServer> =>
      mcp.server({ cwd: resolveFolder(cwd) }, name)

    api.feed(ctx, 'mcp.watch', ({ cwd }, push) => {
      const place = { cwd: resolveFolder(cwd) }
      // Reading fails only while Bridle stops, or if the project's files cannot be surveyed for trust.
      const send = (): void =>
        void mcp.servers(place).then((servers) => push(servers.map((server) => server.status())), console.error)
      send()
      return ctx.on('mcp/changed', send)
    })
    api.method(ctx, 'mcp.restart', async (input) => (await find(input)).restart())
    api.method(ctx, 'mcp.signIn', async (input) => {
      await (await find(input)).signIn()
    })
    api.method(ctx, 'mcp.signOut', async (input) => (await find(input)).signOut())
  },
})
