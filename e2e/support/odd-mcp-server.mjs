// An MCP server on stdio that misbehaves on request. Its argument is how many more tools it has.
import { createInterface } from 'node:readline'

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const plain = (name, inputSchema = { type: 'object' }) => ({ name, description: `Does ${name}`, inputSchema })
const tools = [
  ...['pid', 'crash', 'hang', 'grow', 'a.b', 'a_b', 'long'.repeat(30)].map((name) => plain(name)),
  plain('array', { type: 'array' }),
  plain('choice', { type: 'object', oneOf: [{ required: ['a'] }] }),
  null,
  ...Array.from({ length: Number(process.argv[2] ?? 0) }, (_, at) => ({
    ...plain(`item${at}`),
    description: 'x '.repeat(150),
  })),
]

console.log('Not JSON\n{"not":"JSON-RPC"}')
// It does not end with its input, so only its owner can end it.
setInterval(() => {}, 60_000)
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line)
  if (method === 'initialize') {
    const capabilities = { tools: { listChanged: true } }
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities, serverInfo: { name: 'odd', version: '1' } },
    })
  } else if (method === 'tools/list') {
    const from = Number(params?.cursor ?? 0)
    send({
      id,
      result: {
        tools: tools.slice(from, from + 100),
        nextCursor: tools.length > from + 100 ? `${from + 100}` : undefined,
      },
    })
  } else if (method === 'tools/call' && params.name !== 'hang') {
    if (params.name === 'crash') {
      console.error('Out of cheese')
      process.exit(3)
    }
    if (params.name === 'grow') {
      tools.push(plain('grown'))
      send({ method: 'notifications/tools/list_changed' })
    }
    send({
      id,
      result: { content: [{ type: 'text', text: params.name === 'pid' ? `${process.pid}` : `ran ${params.name}` }] },
    })
  }
}
