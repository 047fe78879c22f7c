import { textOf, type AssistantMessage, type ContentBlock, type Message, type ModelRef } from '#core/llm/messages'
import { LOST_IMAGE, portableArguments, portableId, portableName, UNSEEN_IMAGE } from '../../portable.ts'
import type { Endpoint } from './endpoint.ts'

type Part = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } }

async function partsOf(content: ContentBlock[], { model, access }: Endpoint): Promise<Part[]> {
  const parts: Part[] = []
  for (const block of content) {
    const data = block.type === 'image' && model.images && (await access.readImage(block))
    if (block.type === 'text') parts.push({ type: 'text', text: block.text })
    else if (data) parts.push({ type: 'image_url', image_url: { url: `data:${block.mediaType};base64,${data}` } })
    else parts.push({ type: 'text', text: model.images ? LOST_IMAGE : UNSEEN_IMAGE })
  }
  return parts
}

const isImage = (part: Part): boolean => part.type === 'image_url'
const textIn = (parts: Part[]): string => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n')

function assistantMessage(
  { content, model, opaque }: AssistantMessage,
  target: ModelRef,
  { dialect }: Endpoint,
): object {
  const calls = content
    .filter((block) => block.type === 'tool-call')
    .map(({ id, name, arguments: text }) => ({
      id: portableId(id),
      type: 'function',
      function: { name: portableName(name), arguments: portableArguments(text) },
    }))
  const isOwn = model.provider === target.provider && (dialect === 'deepseek' || model.id === target.id)
  const reasoning = content.map((block) => (isOwn && block.type === 'reasoning' ? block.text : '')).join('')
  // DeepSeek refuses a reply without the field; others may refuse one that they did not write themselves.
  const field = typeof opaque?.reasoningField === 'string' && isOwn ? opaque.reasoningField : 'reasoning_content'
  return {
    role: 'assistant',
    content: textOf(content),
    ...((reasoning || dialect === 'deepseek') && { [field]: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

/**
 * Only user messages can hold images, so a tool's follow the step's last result. For a compatible server, user
 * messages in a row become one, since many chat templates insist that roles alternate.
 */
export async function wireMessages(messages: Message[], target: ModelRef, endpoint: Endpoint): Promise<object[]> {
  const wire: object[] = []
  let held: Part[] = []
  const release = (): void => {
    if (held.length > 0) wire.push({ role: 'user', content: held.some(isImage) ? held : textIn(held) })
    held = []
  }
  for (const message of messages) {
    if (message.role === 'assistant') {
      release()
      wire.push(assistantMessage(message, target, endpoint))
      continue
    }
    const parts = await partsOf(message.content, endpoint)
    if (message.role === 'user') {
      if (endpoint.dialect === 'deepseek') release()
      held.push(...parts)
      continue
    }
    const id = portableId(message.callId)
    wire.push({ role: 'tool', tool_call_id: id, content: textIn(parts) || 'The image follows.' })
    if (parts.some(isImage)) held.push({ type: 'text', text: `From call ${id}:` }, ...parts.filter(isImage))
  }
  release()
  return wire
}
