import { credentialName, type ProviderCredential } from '#capabilities/models/model-access'
import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'credentials', 'lsp', 'outsideAgents', 'settings', 'webSearch'],
  apply(ctx) {
    const { api, credentials, lsp, outsideAgents, settings, webSearch } = ctx
    api.method(ctx, 'integrations.list', async () => ({
      search: await webSearch.status(),
      servers: await lsp.servers(),
      agents: await outsideAgents.list(),
    }))
    api.method(ctx, 'integrations.enable', ({ section, id, enabled }) =>
      settings.set([[section, id, 'enabled'], enabled]),
    )
    api.method(ctx, 'webSearch.choose', ({ choice }) => settings.set([['webSearch'], choice]))
    api.method(ctx, 'webSearch.setKey', ({ provider, key }) => {
      const credential: ProviderCredential = { type: 'api_key', key }
      return key
        ? credentials.set(credentialName(provider), JSON.stringify(credential))
        : credentials.remove(credentialName(provider))
    })
  },
})
