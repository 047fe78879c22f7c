import { styleText } from 'node:util'
import { describeHook } from '#capabilities/hooks/events'
import type { Context } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'

/** Control characters from a model or a command could redraw or reprogram the terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]/gu, '')
}

export const firstLine = (text: string): string => printable(text).trim().split('\n')[0]!.slice(0, 160)

interface Progress {
  style: 'dim' | 'red' | 'cyan'
  text: string
}

export function progressLine({ type, data }: SessionEvent): Progress | undefined {
  const dim = (text: string): Progress => ({ style: 'dim', text })
  if (type === 'step/start') return dim('Thinking…')
  if (type === 'compaction/start') return dim('Compacting the context…')
  if (type === 'tool/call') return { style: 'cyan', text: `● ${firstLine(`${data.name} ${data.title}`)}` }
  if (type === 'user/message' && data.message.label && !data.message.key) return dim(firstLine(data.message.label))
  if (type === 'hook/ran') return dim(firstLine(`${describeHook(data)}: ${data.text}`))
  if (type === 'retry/waiting') return dim(`Trying again in ${Math.ceil((data.until - Date.now()) / 1000)} s…`)
  if (type === 'request/error') return { style: 'red', text: `! ${firstLine(data.error.message)}` }
  if (type === 'tool/result' && data.message.errorCode)
    return { style: 'red', text: `  ${firstLine(textOf(data.message.content))}` }
  if (type !== 'assistant/message' || data.finish !== 'tool-calls') return undefined
  return dim(printable(textOf(data.message.content)))
}

function waitLine(event: SessionEvent): Progress | undefined {
  if (event.type !== 'retry/waiting') return undefined
  return { style: 'dim', text: `bridle: ${firstLine(event.data.error.message)} ${progressLine(event)!.text}` }
}

/** Narrates a session on standard error. Where no one is watching, it says only why the run seems to stand still. */
export function showProgress(ctx: Context, sessionId: string): void {
  ctx.on('session/event', ({ id }, event) => {
    const line = id === sessionId && process.stderr.isTTY ? progressLine(event) : waitLine(event)
    if (line?.text) process.stderr.write(`${styleText(line.style, line.text, { stream: process.stderr })}\n`)
  })
}
