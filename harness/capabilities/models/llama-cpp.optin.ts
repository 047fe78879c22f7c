import { spawn } from 'node:child_process'
import { once } from 'node:events'
import net, { type AddressInfo } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { textOf, userMessage } from '#core/llm/messages'
import { Reply } from '#core/llm/reply'
import { ask, eventsOf, testHarness } from '#testing/harness'
import { endProcess } from '#testing/launch'

const WINDOW = 8192

/** The smallest models' own templates leave tools out, and then the server would never read ours. */
const TEMPLATE = `{%- for message in messages -%}
{{- '<|im_start|>' + message.role + '\\n' + (message.content or '') -}}
{%- if loop.first and tools %}{{ '\\nTools:\\n' }}{% for tool in tools %}{{ tool | tojson }}{% endfor %}{% endif -%}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>{"name": "' + call.function.name + '", "arguments": ' + call.function.arguments | tojson + '}</tool_call>' -}}
{%- endfor -%}
{{- '<|im_end|>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif -%}`

async function startLlama(): Promise<string> {
  const { LLAMA_SERVER = 'llama-server', LLAMA_MODEL } = process.env
  if (!LLAMA_MODEL) throw new Error('Set LLAMA_MODEL to the GGUF file of a chat model. See docs/models.md.')
  const probe = net.createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  const options = `--host 127.0.0.1 --port ${port} --ctx-size ${WINDOW} --parallel 1 --jinja --temp 0 --n-predict 200 --offline`
  const server = spawn(LLAMA_SERVER, ['--model', LLAMA_MODEL, '--chat-template', TEMPLATE, ...options.split(' ')], {
    stdio: 'ignore',
  })
  await once(server, 'spawn')
  onTestFinished(() => endProcess(server, 'SIGKILL'))
  const url = `http://127.0.0.1:${port}`
  await vi.waitFor(async () => expect((await fetch(`${url}/health`)).ok).toBe(true), {
    timeout: 120_000,
    interval: 200,
  })
  return url
}

test(
  'a real llama.cpp server is found, takes the tools and a history of calls, and reports an overflow',
  { timeout: 900_000 },
  async () => {
    const localServers = [{ id: 'llamacpp', name: 'llama.cpp', url: `${await startLlama()}/v1` }]
    const { ctx, newAgent } = await testHarness({
      patch: [
        { id: 'provider-setup', config: { localServers } },
        { id: 'compaction', config: { auto: false } },
      ],
      script: [
        {
          reasoning: 'Hm.',
          calls: [
            { tool: 'bash', args: { command: 'echo hello' } },
            { tool: 'bash', rawArguments: '{"comm' },
          ],
        },
        { text: 'It printed hello.' },
      ],
    })
    const [found] = await ctx.providerSetup.findLocal()
    const provider = await ctx.providerSetup.addServer(found!)
    const [info] = await ctx.llm.provider(provider).models()
    expect(info).toMatchObject({ contextWindow: WINDOW, images: undefined })
    expect(await ctx.providerSetup.test(provider)).toBe(info!.name)

    // So small a model makes no calls of its own, so the scripted one leaves some in the history.
    const agent = await newAgent()
    await ask(agent, 'Run echo hello.')
    const model = { provider, id: info!.id }
    agent.session.append('model/selected', { model })
    for (const question of ['What is the capital of France?', 'And of Italy?']) {
      const end = await ask(agent, question)
      // It may well ramble on to the limit.
      expect(end?.error?.code ?? end?.outcome).toMatch(/^(completed|OUTPUT_LIMIT)$/)
    }
    const { message, usage } = eventsOf(agent, 'assistant/message').at(-1)!
    console.log('llama.cpp answered:', textOf(message.content), usage)
    expect(message.model).toEqual(model)
    expect(usage!.cacheRead).toBeGreaterThan(usage!.input)
    const { system, tools } = eventsOf(agent, 'request/header').at(-1)!
    expect(usage!.cacheRead).toBeGreaterThan((system.length + JSON.stringify(tools).length) / 6)
    expect(eventsOf(agent, 'request/error')).toEqual([])

    const tooLong = { header: { model, system: 'Hi.', tools: [] }, messages: [userMessage('word '.repeat(WINDOW * 2))] }
    await expect(ctx.llm.stream(tooLong, new Reply(), AbortSignal.timeout(60_000))).rejects.toMatchObject({
      code: 'CONTEXT_WINDOW_EXCEEDED',
    })
  },
)
