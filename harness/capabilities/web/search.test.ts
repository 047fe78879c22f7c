import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { testHarness } from '#testing/harness'
import { testServer } from '#testing/strict/server'

const page = { title: 'Node 24', url: 'https://example.com/24' }
const RESULTS: Record<string, object> = {
  '/exa/search': {
    ...page,
    id: '1',
    publishedDate: '2026-05-06T00:00:00.000Z',
    author: null,
    highlights: ['It is\nout.'],
  },
  '/perplexity/search': { ...page, snippet: 'It is out.', date: '2026-05-06', last_updated: null },
  '/deepseek/v1/tools/search': {
    ...page,
    snippet: 'Out',
    summary: 'It is out.',
    content: '',
    date: '2026-05-06T08:00:00Z',
  },
}

async function setUp(env: Record<string, string>, settings = '') {
  const requests: object[] = []
  const url = await testServer((request, response) => {
    void json(request).then((body) => {
      const key = request.headers['x-api-key'] ?? request.headers.authorization
      requests.push({ path: request.url, key, body })
      const status = Number((body as { query: string }).query) || 200
      response
        .writeHead(status)
        .end(status === 200 ? JSON.stringify({ results: [RESULTS[request.url!]] }) : `Bad ${String(key)}`)
    })
  })
  const { ctx, cwd } = await testHarness({
    env: { DEEPSEEK_BASE_URL: `${url}/deepseek/v1`, DEEPSEEK_API_KEY: 'deepseek-key', ...env },
    homeFiles: { 'settings.yaml': `providers: { local: { url: '${url}' } }\n${settings}` },
    patch: [{ id: 'search-apis', config: { exa: `${url}/exa`, perplexity: `${url}/perplexity` } }],
  })
  const search = async (query: string, provider = 'deepseek') =>
    callTool(ctx, await ctx.agents.create({ cwd, model: { provider, id: 'any' } }), 'web_search', { query })
  return { search, requests }
}

test.each([
  [{ EXA_API_KEY: 'k' }, '/exa/search', 'k', { numResults: 8, contents: { highlights: { maxCharacters: 1000 } } }],
  [{ PERPLEXITY_API_KEY: 'k' }, '/perplexity/search', 'Bearer k', { max_results: 8, max_tokens_per_page: 250 }],
  [{}, '/deepseek/v1/tools/search', 'Bearer deepseek-key', { count: 8 }],
])('the provider that has a key is used: %o', async (env, path, key, body) => {
  const { search, requests } = await setUp(env)
  expect((await search('node')).text).toBe('Node 24 (2026-05-06)\nhttps://example.com/24\nIt is out.')
  expect(requests).toEqual([{ path, key, body: { query: 'node', ...body } }])
})

test('DeepSeek gets the queries of another provider’s model only when it is chosen', async () => {
  const [auto, chosen, off] = [
    await setUp({}),
    await setUp({}, 'webSearch: deepseek'),
    await setUp({ EXA_API_KEY: 'k' }, 'webSearch: off'),
  ]
  expect((await auto.search('node', 'local')).errorCode).toBe('NO_SEARCH_PROVIDER')
  expect((await off.search('node')).text).toContain('is off')
  expect([auto.requests, off.requests]).toEqual([[], []])
  expect((await chosen.search('node', 'local')).errorCode).toBeUndefined()
})

test('failures say what to do, and never quote the key', async () => {
  const { search } = await setUp({})
  expect((await search('401')).text).toContain('key was refused')
  expect((await search('429')).text).toContain('too many')
  expect((await search('500')).text).toBe('DeepSeek gave no list of results (HTTP 500). Bad Bearer [key]')
  expect((await search('a'.repeat(129))).text).toContain('128 characters')
})
