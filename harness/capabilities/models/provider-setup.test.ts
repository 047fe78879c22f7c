import { readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import type { SignInStep } from '#api/endpoints/models'
import { ask, testClient, testHarness } from '#testing/harness'
import { startStrictServer, testServer } from '#testing/strict/server'

const routes = (answers: Record<string, object>) =>
  testServer(({ url }, response) => response.writeHead(answers[url!] ? 200 : 404).end(JSON.stringify(answers[url!])))

async function firstRun(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness({
    profile: 'web',
    ...options,
    env: { DEEPSEEK_API_KEY: undefined, ...options.env },
  })
  return { ...harness, client: testClient(harness.ctx) }
}

test('local servers are found with their chat models, windows and sight; the first added becomes the default', async () => {
  const urls = {
    ollama: await routes({
      '/v1/models': { data: [{ id: 'qwen3:8b', owned_by: 'library' }] },
      '/api/ps': { models: [{ name: 'qwen3:8b', context_length: 4096 }] },
      '/api/show': { capabilities: ['completion', 'vision'] },
    }),
    lmstudio: await routes({
      '/v1/models': { data: ['chat', 'embed'].map((id) => ({ id, owned_by: 'organization_owner' })) },
      '/api/v0/models': {
        data: [
          { id: 'chat', type: 'llm', loaded_context_length: 16_000 },
          { id: 'embed', type: 'embeddings' },
        ],
      },
    }),
    'something-else': await testServer((_, response) => response.end('<html></html>')),
  }
  const localServers = Object.entries(urls).map(([id, url]) => ({ id, name: id, url: `${url}/v1` }))
  const { ctx, client } = await firstRun({ patch: [{ id: 'provider-setup', config: { localServers } }] })
  expect((await client.call('providers.findLocal', {})).map(({ id, models }) => [id, models])).toEqual([
    ['ollama', ['qwen3:8b']],
    ['lmstudio', ['chat']],
  ])

  expect(await client.call('providers.addServer', { url: urls.ollama.replace('http://', ' ') })).toBe('ollama')
  await client.call('providers.addServer', { url: urls.lmstudio })
  expect(await ctx.llm.model(ctx.llm.defaultModel())).toMatchObject({
    id: 'qwen3:8b',
    contextWindow: 4096,
    maxOutput: 1024,
    images: {},
  })
  expect(await client.call('models.list', { provider: 'lmstudio' })).toMatchObject([{ contextWindow: 16_000 }])
  await expect(client.call('providers.addServer', { url: urls['something-else'] })).rejects.toThrow(
    'did not list any models',
  )

  await client.call('providers.remove', { id: 'ollama' })
  expect(ctx.llm.defaultModel().provider).toBe('deepseek')
  expect(() => ctx.llm.provider('ollama')).toThrow('no model provider')
})

test('a refused key does not replace a good one, and no key reaches the settings or a client', async () => {
  const sent: unknown[] = []
  const url = await testServer(({ headers }, response) => {
    sent.push(headers.authorization)
    response.writeHead(headers.authorization === 'Bearer sk-good' ? 402 : 401).end(`You sent ${headers.authorization}`)
  })
  const { ctx, client, newAgent } = await firstRun({ env: { DEEPSEEK_BASE_URL: url } })
  const agent = await newAgent()
  expect((await ask(agent))?.error?.code).toBe('NO_CREDENTIAL')

  const warning = await client.call('providers.saveKey', { id: 'deepseek', key: ' sk-good\n' })
  expect(warning).toContain('no balance')
  for (const key of ['sk-bad', 'sk-gööd', '']) {
    await expect(client.call('providers.saveKey', { id: 'deepseek', key })).rejects.toMatchObject({
      code: 'BAD_CREDENTIAL',
    })
  }
  await ask(agent)
  expect(sent.at(-1)).toBe('Bearer sk-good')

  await client.call('settings.update', { idleSeconds: 5 })
  const providers = await client.call('providers.list', {})
  expect(providers[0]).toMatchObject({ id: 'deepseek', ready: true, source: 'saved key' })
  expect(providers.map(({ id }) => id)).not.toContain('sample')
  expect(
    JSON.stringify([warning, providers, agent.session.events, readFileSync(ctx.settings.file, 'utf8')]),
  ).not.toContain('sk-good')
})

test('a key for Anthropic makes one of its models the default', async () => {
  const { url, violations } = await startStrictServer([])
  const { ctx, client } = await firstRun({
    homeFiles: { 'settings.yaml': `providers: { anthropic: { url: "${url}" } }` },
  })
  expect(await client.call('providers.saveKey', { id: 'anthropic', key: 'sk-ant-scripted' })).toBeUndefined()
  expect([ctx.llm.defaultModel().provider, violations]).toEqual(['anthropic', []])
})

test('a sign-in asks its questions through the API', async () => {
  const { ctx, client } = await firstRun()
  const id = 'cloudflare-workers-ai'
  const steps: SignInStep[] = []
  function onStep(step: SignInStep) {
    steps.push(step)
    if (step.type === 'question') void client.call('providers.answer', { questionId: step.id, text: 'typed' })
  }
  client.subscribe('providers.signIn', { id, method: 'api_key' }, onStep, console.error)
  await vi.waitFor(() => expect(steps.at(-1)).toEqual({ type: 'ended' }), 20_000)
  expect(await ctx.providerSetup.status(id)).toMatchObject({ ready: true, source: 'saved key' })
})

test('a model or an effort that does not exist cannot be chosen', async () => {
  const { client, newAgent } = await firstRun()
  const { id } = await newAgent()
  const choose = (model: { provider: string; id: string; effort?: string }) =>
    client.call('agents.selectModel', { id, model })
  await expect(choose({ provider: 'anthropic', id: 'claude-0' })).rejects.toMatchObject({ code: 'NO_MODEL' })
  await expect(choose({ provider: 'deepseek', id: 'deepseek-flash', effort: 'huge' })).rejects.toThrow(
    'off, low, high, max',
  )
})
