import { statSync } from 'node:fs'
import path from 'node:path'
import { clip } from '#capabilities/compaction/tokens'
import { transcriptOf } from '#capabilities/compaction/transcript'
import { readTool } from '#capabilities/fs/tools/read'
import type { PreStep } from '#core/agent/events'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textBlocks, textOf, userMessage, type ContentBlock, type UserMessage } from '#core/llm/messages'
import { surface } from '#core/session/surface'
import { mentionsIn, SESSION_PREFIX, type Mention } from './syntax.ts'

const MAX_MENTIONS = 20
/** A pasted log can have thousands of `@`s, and each costs a look at the disk. */
const MAX_CANDIDATES = 500
const NOT_A_PATH = ['ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE']
const FOLDER_ENTRIES = 200
const SESSION_TOKENS = 6000

export default definePlugin({
  inject: ['attachments', 'fs', 'sessions'],
  apply(ctx) {
    const { attachments, fs, sessions } = ctx
    const read = readTool({ attachments, fs })

    function sessionText(id: string): string {
      const { messages } = sessions.read(id).reduce(surface.apply, surface.init(sessions.header(id)))
      const heading = `A record of the session ${JSON.stringify(sessions.summary(id).title)}, for reference only:`
      return `${heading}\n${clip(transcriptOf(messages), SESSION_TOKENS)}`
    }

    async function folderText({ agent, signal }: PreStep, folder: string): Promise<string> {
      const files: string[] = []
      await fs.search(
        { agent, signal },
        folder,
        {},
        (file) => files.push(path.relative(folder, file)) <= FOLDER_ENTRIES,
      )
      return [...files.slice(0, FOLDER_ENTRIES).sort(), ...(files.length > FOLDER_ENTRIES ? ['…'] : [])].join('\n')
    }

    /** Nothing if there is no such thing: `@param` and `@types/node` are only text. */
    async function contentOf(
      step: PreStep,
      { target, firstLine, lastLine }: Mention,
    ): Promise<string | ContentBlock[] | undefined> {
      const { agent, signal } = step
      if (target.startsWith(SESSION_PREFIX)) {
        const id = target.slice(SESSION_PREFIX.length)
        return /^[\w-]+$/.test(id) ? sessionText(id) : undefined
      }
      const file = fs.locate({ agent }, target, 'read')
      const entry = statSync(file, { throwIfNoEntry: false })
      if (!entry) return undefined
      if (entry.isDirectory()) return folderText(step, file)
      // As `read` gives it, so that the agent can edit the file without reading it again.
      const input = { path: file, offset: firstLine, limit: lastLine && Math.max(1, lastLine - firstLine! + 1) }
      const call = { id: crypto.randomUUID(), agent, tool: read, input, signal, progress: () => {} }
      return read.render(await read.execute(input, call), input)
    }

    async function expand(step: PreStep, readings: Mention[]): Promise<UserMessage | undefined> {
      for (const mention of readings) {
        const label = `@${mention.target}`
        try {
          const content = await contentOf(step, mention)
          if (content === undefined) continue
          const blocks = typeof content === 'string' ? textBlocks(`${label}:\n${content}`) : content
          return userMessage(blocks, { source: 'mention', label })
        } catch (error) {
          const { code, message } = describeError(error)
          if (NOT_A_PATH.includes(code)) continue
          const text = `${label} was not included: ${message}`
          return userMessage(text, { source: 'mention', label: text })
        }
      }
      return undefined
    }

    ctx.on('agent/pre-step', async (step) => {
      const typed = step.messages
        .filter(({ source }) => source === 'person' || source === 'learned')
        .flatMap(({ content }) => content)
      const mentions = mentionsIn(textOf(typed.filter((block) => !block.attachment))).slice(0, MAX_CANDIDATES)
      const added = new Map<string, UserMessage>()
      for (const readings of mentions) {
        const message = added.size < MAX_MENTIONS && (await expand(step, readings))
        if (message) added.set(JSON.stringify(message.content), message)
      }
      step.messages.push(...added.values())
    })
  },
})
