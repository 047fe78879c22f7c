/** An ACP agent that does what the last line of its prompt says: a JSON list of steps. */
import { spawn } from 'node:child_process'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'

const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }))
let [resumed, mode] = [false, 'loose']

async function prompt({ params: { sessionId, prompt: blocks }, client }) {
  const tell = (update) => client.notify('session/update', { sessionId, update })
  const say = (text) => tell({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
  const { text } = blocks[0]
  for (const step of JSON.parse(/\[\{.*\}\]$/.exec(text)?.[0] ?? '[{"say":"42"}]')) {
    if (step.say) await say(step.say)
    if (step.update) await tell(step.update)
    if (step.report) await say(JSON.stringify({ resumed, mode, text, env: process.env }))
    if (step.ask) {
      const { outcome } = await client.request('session/request_permission', { sessionId, toolCall: step.ask, options })
      await say(`${outcome.optionId} `)
    }
    if (step.child) spawn(process.execPath, ['-e', step.child], { detached: true, stdio: 'ignore' })
    if (step.crash) process.exit(console.error(step.crash) ?? 1)
    if (step.stopReason) return step
  }
  return { stopReason: 'end_turn' }
}

acp
  .agent({ name: 'scripted' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: !process.env.FORGETFUL } }))
  .onRequest('session/new', () => {
    if (process.env.SIGNED_OUT) throw acp.RequestError.authRequired()
    return { sessionId: 'one' }
  })
  .onRequest('session/load', async ({ client }) => {
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Replayed.' } }
    await client.notify('session/update', { sessionId: 'one', update })
    resumed = true
    return {}
  })
  .onRequest('session/set_mode', ({ params }) => void (mode = params.modeId))
  .onRequest('session/prompt', prompt)
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
