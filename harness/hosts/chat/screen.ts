import { styleText } from 'node:util'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { firstLine, printable, progressLine } from '../cli/progress.ts'
import { onReplyText } from '../reply-text.ts'

type Style = Parameters<typeof styleText>[0]

/** The conversation, as text that only ever grows downwards. */
export class Screen {
  #inMidLine = false
  /** What came while a question was up. It would push away what the person is agreeing to. */
  #held?: (() => void)[]

  line(text: string, style: Style = []): void {
    if (this.#held) return void this.#held.push(() => this.line(text, style))
    this.endLine()
    process.stdout.write(`${styleText(style, printable(text))}\n`)
  }

  endLine(): void {
    if (this.#inMidLine) process.stdout.write('\n')
    this.#inMidLine = false
  }

  /** Keeps output back until the result is called. */
  hold(): () => void {
    const held = (this.#held ??= [])
    return () => {
      this.#held = undefined
      for (const write of held) write()
    }
  }

  follow(ctx: Context, agent: Agent): void {
    onReplyText(ctx, (id, kind, text) => {
      if (id === agent.id && kind === 'text') this.#stream(printable(text))
    })
    ctx.on('session/event', ({ id }, event) => {
      if (id !== agent.id) return
      const { type, data } = event
      if (type === 'command/output') this.line(data.output)
      else if (type === 'turn/end' && data.error) this.line(`${data.error.message} [${data.error.code}]`, 'red')
      else if (type === 'turn/end' && data.outcome === 'cancelled') this.line('Stopped.', 'dim')
      else if (type === 'tool/result' && data.view?.card === 'diff')
        this.line(`  ${firstLine(data.view.path)} +${data.view.added} -${data.view.removed}`, 'dim')
      else if (type !== 'assistant/message' && type !== 'step/start') {
        const progress = progressLine(event)
        if (progress) this.line(progress.text, progress.style)
      }
    })
  }

  #stream(text: string): void {
    if (this.#held) return void this.#held.push(() => this.#stream(text))
    process.stdout.write(text)
    if (text) this.#inMidLine = !text.endsWith('\n')
  }
}
