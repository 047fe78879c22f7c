import * as z from 'zod/mini'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage, type ModelRef } from '#core/llm/messages'
import type { ModelInfo } from '#core/llm/model-info'
import { Reply } from '#core/llm/reply'
import { validate } from '#core/validate'
import { credentialName, SAVED_KEY, SIGNED_IN } from './model-access.ts'
import { providerId, serverUrl } from './model-settings.ts'
import type { ProviderSetup } from './provider-setup.ts'
import type { LocalServer } from './provider-status.ts'
import { PI_PROVIDERS } from './providers/pi-ai/catalog.ts'
import { serverModels, type Server } from './server-models.ts'

const TEST_TOKENS = 64

function cleanKey(text: string): string {
  const key = text.trim()
  if (/^[!-~]{1,10000}$/.test(key)) return key
  throw new BridleError('BAD_CREDENTIAL', 'That is not a key: it is empty, or has spaces or letters that no key has.')
}

/** `localhost:11434` is what people type. Only a server on this computer or network is taken to lack HTTPS. */
function completeUrl(text: string): string {
  const isNearby = /^(localhost|[\d.]+|\[.*\]|[^./:]+|.*\.local)(:|\/|$)/i.test(text)
  const url = text.includes('://') ? text : `${isNearby ? 'http' : 'https'}://${text}`
  return validate(serverUrl, url, 'BAD_ENDPOINT', 'The address')
}

const isBuiltIn = (id: string): boolean => id === 'deepseek' || Object.hasOwn(PI_PROVIDERS, id)

export default definePlugin({
  inject: ['llm', 'modelAccess', 'settings', 'credentials'],
  config: z.strictObject({
    localServers: z.array(z.strictObject({ id: providerId, name: z.string(), url: serverUrl })),
  }),
  apply(ctx, { localServers }) {
    const { llm, modelAccess: access, settings, credentials } = ctx

    const storeKey = (id: string, key: string): Promise<void> =>
      credentials.set(credentialName(id), JSON.stringify({ type: 'api_key', key }))

    async function startingModel(id: string): Promise<ModelRef> {
      if (llm.defaultModel().provider === id) return llm.defaultModel()
      const provider = llm.provider(id)
      const model = (await provider.account?.())?.defaultModel ?? (await provider.models())[0]?.id
      if (!model) throw new BridleError('NO_MODEL', `${id} has no model. Load or download one there first.`)
      return { provider: id, id: model }
    }

    async function adoptIfFirst(id: string): Promise<void> {
      if ((await setup.status(llm.defaultModel().provider)).ready) return
      settings.set([['model'], `${id}/${(await startingModel(id)).id}`], [['effort'], undefined])
    }

    /** An address without a path most often means its `/v1`. */
    async function probe({ url, key }: Server): Promise<{ url: string; models: ModelInfo[] }> {
      const attempt = async (at: string): ReturnType<typeof probe> => ({
        url: at,
        models: await serverModels(access.transport, { url: at, key }),
      })
      if (new URL(url).pathname !== '/') return attempt(url)
      return attempt(new URL('/v1', url).href).catch((error: unknown) =>
        attempt(url).catch(() => Promise.reject(error)),
      )
    }

    function freeId(url: string): string {
      const { hostname } = new URL(url)
      const isLocal = /^(localhost|[\d.]+|\[.*\])$/.test(hostname)
      const stem = localServers.find((server) => server.url === url)?.id ?? (isLocal ? 'local' : hostname.slice(-50))
      const isTaken = (id: string): boolean => (access.configured()[id]?.url ?? url) !== url || isBuiltIn(id)
      let id = stem
      for (let count = 2; isTaken(id); count++) id = `${stem}-${count}`
      return id
    }

    const setup: ProviderSetup = {
      async status(id) {
        const unusable = { id, name: id, ready: false, removable: true, takesKey: true, signIns: [] }
        try {
          const provider = llm.provider(id)
          unusable.name = provider.name
          const account = await provider.account?.()
          if (!account) return { ...unusable, ready: true, removable: false, takesKey: false }
          const { name, ready, source, url, takesKey, signIns, defaultModel } = account
          const removable = !isBuiltIn(id) || source === SAVED_KEY || source === SIGNED_IN
          return { id, name, ready, removable, source, url, takesKey, signIns, defaultModel }
        } catch (error) {
          return { ...unusable, problem: describeError(error).message }
        }
      },

      async test(id) {
        const model = await startingModel(id)
        const { name, efforts } = await llm.model(model)
        const header = { model: { ...model, effort: efforts[0] }, system: 'Answer with one word.', tools: [] }
        const request = { header, messages: [userMessage('Say OK.')], maxOutput: TEST_TOKENS }
        await llm.stream(request, new Reply(), new AbortController().signal).catch((error: unknown) => {
          // It thought until the limit, so it was reached.
          if (describeError(error).code !== 'OUTPUT_LIMIT') throw error
        })
        return name
      },

      async saveKey(id, text) {
        const key = cleanKey(text)
        llm.provider(id)
        const fault = await access.withKey(id, key, () => setup.test(id)).then(() => undefined, describeError)
        if (fault?.code === 'BAD_CREDENTIAL') throw new BridleError(fault.code, fault.message)
        await storeKey(id, key)
        await adoptIfFirst(id)
        return fault?.message
      },

      async signIn(id, method, dialog) {
        const account = await llm.provider(id).account?.()
        if (!account?.signIn || !account.signIns.some((offered) => offered.id === method)) {
          throw new BridleError('NO_SIGN_IN', `${id} has no sign-in. Give it a key.`)
        }
        await account.signIn(method, dialog)
        await adoptIfFirst(id)
      },

      async addServer(server) {
        const key = server.key?.trim() ? cleanKey(server.key) : undefined
        const { url, models } = await probe({ url: completeUrl(server.url.trim()), key })
        if (models.length === 0)
          throw new BridleError('NO_MODEL', 'That server has no model. Load or download one there first.')
        const id = server.id ?? freeId(url)
        if (isBuiltIn(id) || (access.configured()[id]?.url ?? url) !== url) {
          throw new BridleError('DUPLICATE_NAME', `There is already a provider named "${id}".`)
        }
        const isNew = !access.configured()[id]?.url
        settings.set([['providers', id, 'url'], url])
        // A key left by an earlier server of that name must not go to this one.
        if (key) await storeKey(id, key)
        else if (isNew) await credentials.remove(credentialName(id))
        await adoptIfFirst(id)
        return id
      },

      async remove(id) {
        await credentials.remove(credentialName(id))
        if (isBuiltIn(id)) return
        const wasDefault = llm.defaultModel().provider === id
        const keys = [['providers', id], ...(wasDefault ? [['model'], ['effort']] : [])]
        settings.set(...keys.map((path): [string[], undefined] => [path, undefined]))
      },

      async findLocal() {
        const found = localServers.map((server) =>
          serverModels(access.transport, server).then(
            (models): LocalServer[] => [{ ...server, models: models.map(({ name }) => name) }],
            () => [],
          ),
        )
        return (await Promise.all(found)).flat()
      },
    }
    ctx.provide('providerSetup', setup)
  },
})
