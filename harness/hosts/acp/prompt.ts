import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { RequestError, type ContentBlock } from '@agentclientprotocol/sdk'
import { mentionOf } from '#capabilities/mentions/syntax'

interface Prompt {
  text: string
  files: { name: string; bytes: Uint8Array }[]
}

/** A link to a file becomes an @mention, which is read under the sandbox's rules. What the editor embeds is attached. */
export function readPrompt(blocks: ContentBlock[], cwd: string): Prompt {
  const nameOf = (uri: string): string => {
    if (!uri.startsWith('file:///')) return uri
    const [file, { hash }] = [fileURLToPath(uri), new URL(uri)]
    return (file.startsWith(cwd + path.sep) ? path.relative(cwd, file) : file) + hash
  }
  const prompt: Prompt = { text: '', files: [] }
  for (const block of blocks) {
    if (block.type === 'text') prompt.text += block.text
    else if (block.type === 'image') prompt.files.push({ name: 'image', bytes: Buffer.from(block.data, 'base64') })
    else if (block.type === 'resource_link') {
      prompt.text += ` ${block.uri.startsWith('file:///') ? mentionOf(nameOf(block.uri)) : block.uri} `
    } else if (block.type === 'resource') {
      const { resource } = block
      const bytes = 'text' in resource ? Buffer.from(resource.text) : Buffer.from(resource.blob, 'base64')
      prompt.text += ` ${nameOf(resource.uri)} `
      prompt.files.push({ name: nameOf(resource.uri), bytes })
    } else throw RequestError.invalidParams(undefined, `Bridle takes no ${block.type}.`)
  }
  if (!prompt.text.trim() && prompt.files.length === 0)
    throw RequestError.invalidParams(undefined, 'The prompt is blank.')
  return prompt
}
