import { existsSync } from 'node:fs'
import os from 'node:os'
import type { Api, Credential, CredentialStore, Model, Provider } from '@earendil-works/pi-ai'
import { registerLazyBedrockProvider } from '@earendil-works/pi-ai/lazy-bedrock-provider'
import { registerLazyOAuthFlows } from '@earendil-works/pi-ai/lazy-oauth'
import { clampThinkingLevel, createModels, getSupportedThinkingLevels } from '@earendil-works/pi-ai/models'
import type { Credentials } from '#capabilities/credentials/credentials'
import type { State } from '#capabilities/state/state'
import { describeError } from '#core/errors'
import type { SignInMethod } from '#core/llm/account'
import type { LlmProvider } from '#core/llm/llm'
import { LlmError } from '#core/llm/llm-error'
import { IMAGE_LIMITS, type ModelInfo } from '#core/llm/model-info'
import { noCredential } from '../../failures.ts'
import { credentialName, SAVED_KEY, SIGNED_IN, type ModelAccess } from '../../model-access.ts'
import { prepareGlobalFetch, trustSystemCertificates } from '../../transport.ts'
import { PI_PROVIDERS } from './catalog.ts'
import { bodyOfPi, streamPi } from './stream.ts'

interface Surroundings {
  env: Record<string, string | undefined>
  access: ModelAccess
  credentials: Credentials
  state: State
}

const MAX_OUTPUT = 64_000

/** These need an account, a region or a project, besides a key or in place of one. */
const NEEDS_QUESTIONS = /^(amazon-bedrock|azure|cloudflare-.*|google-vertex)$/

registerLazyBedrockProvider()
registerLazyOAuthFlows()

function credentialStore({ env, access, credentials }: Surroundings): CredentialStore {
  // One that is locked counts as absent, so that the environment gets its turn.
  const saved = (id: string): Promise<Credential | undefined> =>
    access.credential(id).catch(() => undefined) as Promise<Credential | undefined>
  return {
    async read(id) {
      const key = env[access.configured()[id]?.keyVariable ?? '']?.trim()
      return (await saved(id)) ?? (key ? { type: 'api_key', key } : undefined)
    },
    list: async () => [],
    delete: (id) => credentials.remove(credentialName(id)),
    modify: (id, change) =>
      credentials.exclusive(credentialName(id), async () => {
        prepareGlobalFetch(env)
        const before = await saved(id)
        const after = await change(before)
        if (after) await credentials.set(credentialName(id), JSON.stringify(after))
        return after ?? before
      }),
  }
}

function signInsOf({ id, auth }: Provider): SignInMethod[] {
  const methods: SignInMethod[] = []
  if (auth.oauth) methods.push({ id: 'oauth', label: auth.oauth.loginLabel ?? `Sign in to ${auth.oauth.name}` })
  if (auth.apiKey?.login && NEEDS_QUESTIONS.test(id)) methods.push({ id: 'api_key', label: 'Set up step by step' })
  return methods
}

function infoOf(model: Model<Api>): ModelInfo {
  const { id, name, contextWindow, maxTokens, input, cost } = model
  const { input: inputPrice, output, cacheRead, cacheWrite } = cost
  return {
    id,
    name,
    contextWindow,
    maxOutput: Math.min(maxTokens, MAX_OUTPUT),
    efforts: model.reasoning ? getSupportedThinkingLevels(model) : [],
    defaultEffort: model.reasoning ? clampThinkingLevel(model, 'medium') : undefined,
    images: input.includes('image') ? IMAGE_LIMITS : undefined,
    prices: inputPrice > 0 ? { input: inputPrice, output, cacheRead, cacheWrite } : undefined,
  }
}

export async function loadProvider(
  id: string,
  surroundings: Surroundings,
): Promise<Required<Pick<LlmProvider, 'models' | 'model' | 'account' | 'body' | 'stream'>>> {
  const { env, access, state } = surroundings
  const [, factory] = Object.entries(await PI_PROVIDERS[id]!()).find(([name]) => name.endsWith('Provider'))!
  const provider = (factory as () => Provider)()
  const { name } = provider
  const models = createModels({
    credentials: credentialStore(surroundings),
    identity: { userAgent: { custom: 'bridle' } },
    authContext: {
      env: async (variable) => env[variable]?.trim() || undefined,
      fileExists: async (file) => existsSync(file.replace(/^~/, () => env.HOME ?? os.homedir())),
    },
  })
  models.setProvider(provider)

  const defaultModel = provider.getDefaultModelId?.() ?? provider.getModels()[0]!.id
  const added = (): string[] => Object.keys(access.configured()[id]?.models ?? {})

  /** A model that only the settings name is taken to be like the provider's default. */
  function find(wanted: string): Model<Api> {
    const listed = models.getModel(id, wanted)
    if (listed) return listed
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
    if (added().includes(wanted)) return { ...models.getModel(id, defaultModel)!, id: wanted, name: wanted, cost }
    const advice = `See \`bridle models ${id}\`, or add it under providers.${id}.models in the settings.`
    throw new LlmError('NO_MODEL', `${name} has no model "${wanted}". ${advice}`)
  }
  const describe = (wanted: string): ModelInfo => access.describe(id, infoOf(find(wanted)))

  function configured({ id: wanted, contextWindow, images }: ModelInfo): Model<Api> {
    const listed = find(wanted)
    const baseUrl = access.configured()[id]?.url ?? listed.baseUrl
    return { ...listed, baseUrl, contextWindow, input: images ? ['text', 'image'] : ['text'] }
  }

  function deviceId(): string {
    if (!state.get('device-id')) state.set('device-id', crypto.randomUUID())
    return state.get('device-id') as string
  }

  return {
    model: async (wanted) => describe(wanted),
    async models() {
      const available = await models.getAvailable(id)
      const listed = (available.length > 0 ? available : provider.getModels()).map((model) => model.id)
      return [...new Set([...added(), ...listed])].map(describe)
    },

    async account() {
      const check = await models.checkAuth(id)
      const saved = await access.credential(id).catch((error: unknown) => {
        if (!check) throw error
      })
      const { url, keyVariable } = access.configured()[id] ?? {}
      const ambient = keyVariable && env[keyVariable] ? keyVariable : check?.source
      return {
        name,
        ready: check !== undefined,
        source: saved ? (saved.type === 'oauth' ? SIGNED_IN : SAVED_KEY) : ambient,
        url,
        takesKey: provider.auth.apiKey?.login !== undefined && !NEEDS_QUESTIONS.test(id),
        signIns: signInsOf(provider),
        defaultModel,
        async signIn(method, dialog) {
          prepareGlobalFetch(env)
          await models.login(id, method, dialog, { getDeviceId: deviceId, agentName: 'Bridle' })
        },
      }
    },

    async body(request) {
      // A subscription's requests differ from those made with a key.
      if (/oauth/i.test((await models.checkAuth(id))?.source ?? '')) return undefined
      const info = describe(request.header.model.id)
      return bodyOfPi({ name, models, model: configured(info), info, access }, request)
    },

    async stream(request, reply, signal) {
      const info = describe(request.header.model.id)
      const resolved = await models.getAuth(find(info.id), { signal }).catch((error: unknown) => {
        const { message } = describeError(error)
        if (/fetch failed|network|timed? ?out/i.test(message)) throw new LlmError('NETWORK_ERROR', message)
        throw new LlmError('BAD_CREDENTIAL', `The sign-in to ${name} no longer works (${message}). Sign in again.`)
      })
      if (!resolved) {
        await access.credential(id)
        throw noCredential(id, name)
      }
      const model = configured(info)
      if (model.api === 'bedrock-converse-stream') trustSystemCertificates()
      const key = resolved.auth.apiKey ?? resolved.auth.headers?.Authorization?.split(' ').at(-1)
      await streamPi({ name, key, models, model, info, access }, request, reply, signal)
    },
  }
}
