import { textOf, type Message } from '#core/llm/messages'
import { clip } from './tokens.ts'

const CALL_TOKENS = 200
const RESULT_TOKENS = 500

function linesOf(message: Message): string[] {
  const text = textOf(message.content)
  // Context notes are sent again as they are, so a record can do without them.
  if (message.role === 'user') return message.key ? [] : [`[${message.source}] ${text}`]
  if (message.role === 'tool') return [`[${message.errorCode ? 'failed' : 'result'}] ${clip(text, RESULT_TOKENS)}`]
  const calls = message.content.filter((block) => block.type === 'tool-call')
  return [
    ...(text ? [`[agent] ${text}`] : []),
    ...calls.map((call) => `[call] ${call.name} ${clip(call.arguments, CALL_TOKENS)}`),
  ]
}

/** A conversation as text for a model to read, with long calls and results cut short. */
export function transcriptOf(messages: readonly Message[]): string {
  return messages.flatMap(linesOf).join('\n')
}
