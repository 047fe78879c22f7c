import { styleText } from 'node:util'
import { describeHook } from '#capabilities/hooks/events'
import type { Context } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'

/** Control characters from a model or a command could redraw or reprogram the terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]/gu, '')
}

const firstLine = (text: string): string => printable(text).trim().split('\n')[0]!.slice(0, 160)

/** Narrates a session on standard error, for a person who is watching. */
export function showProgress(ctx: Context, sessionId: string): void {
  const print = (style: 'dim' | 'red' | 'cyan', text: string): void =>
    void process.stderr.write(`${styleText(style, text, { stream: process.stderr })}\n`)
  ctx.on('session/event', ({ id }, { type, data }) => {
    if (id !== sessionId) return
    if (type === 'step/start') print('dim', 'Thinking…')
    else if (type === 'compaction/start') print('dim', 'Compacting the context…')
    else if (type === 'tool/call') print('cyan', `● ${firstLine(`${data.name} ${data.title}`)}`)
    else if (type === 'user/message' && data.message.label && !data.message.key)
      print('dim', firstLine(data.message.label))
    else if (type === 'hook/ran') print('dim', firstLine(`${describeHook(data)}: ${data.text}`))
    else if (type === 'retry/waiting') print('dim', `Trying again in ${Math.ceil((data.until - Date.now()) / 1000)} s…`)
    else if (type === 'request/error') print('red', `! ${firstLine(data.error.message)}`)
    else if (type === 'tool/result' && data.message.errorCode)
      print('red', `  ${firstLine(textOf(data.message.content))}`)
    else if (type === 'assistant/message' && data.finish === 'tool-calls' && textOf(data.message.content)) {
      print('dim', printable(textOf(data.message.content)))
    }
  })
}
