import { BridleError } from '#core/errors'
import type { Llm } from '#core/llm/llm'
import { userMessage } from '#core/llm/messages'

const TIMEOUT_MS = 60_000
const SYSTEM =
  'Reword this standing instruction for a coding agent, so that it is clear, polite and short. Keep its language and its meaning, and add nothing. Leave front matter, `code` and lines that start with @ exactly as they are. Reply with the new text alone.'

const fixedPartsOf = (text: string): string =>
  String([...new Set(text.match(/^---\n[^]*?\n---|`[^`]+`|(?<!\S)@\S+|\w+:\/\/\S+/g))].sort())

/** The model sees the text alone, and none of the sessions behind it. */
export async function polish(llm: Llm, text: string): Promise<string> {
  const request = { model: llm.defaultModel(), system: SYSTEM, messages: [userMessage(text)], quick: true }
  const reply = await llm.complete(request, AbortSignal.timeout(TIMEOUT_MS))
  const worded = reply.text.trim()
  if (worded && reply.finish === 'stop' && fixedPartsOf(worded) === fixedPartsOf(text)) return worded
  throw new BridleError('BAD_POLISH', 'The model changed more than the wording, so the text is as it was.')
}
