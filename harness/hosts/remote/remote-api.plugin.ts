import { definePlugin } from '#core/kernel/plugin'
import type { WebServer } from '../web/server.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    /** Only the desktop app has it. */
    remoteWindows: { open(host: string): Promise<void> }
  }
}

const PREFIX = 'remote:'

export default definePlugin({
  inject: ['api', 'kernel', 'state'],
  apply(ctx) {
    const { api, kernel, state } = ctx
    /** A port and a secret for each host, so that its window has no way to this machine's harness. */
    const servers = new Map<string, Promise<WebServer>>()
    ctx.effect(() => () => Promise.all(Array.from(servers.values(), async (server) => (await server).close())))

    api.method(ctx, 'remote.hosts', () => state.entries(PREFIX).map(([host]) => host))
    api.method(ctx, 'remote.forget', ({ host }) => state.set(PREFIX + host, undefined))
    api.method(ctx, 'remote.open', async ({ host }) => {
      const { RemoteHarness } = await import('./remote-harness.ts')
      const remote = new RemoteHarness(host, kernel.env)
      await remote.prepare()
      state.set(PREFIX + host, {})
      const windows = ctx.get('remoteWindows')
      if (windows) return windows.open(host).then(() => ({}))
      const { startWebServer } = await import('../web/server.ts')
      if (!servers.has(host)) servers.set(host, startWebServer(remote, 0))
      return { url: (await servers.get(host)!).url }
    })
  },
})
