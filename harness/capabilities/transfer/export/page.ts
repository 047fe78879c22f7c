import type {} from '#capabilities/commands/events'
import type {} from '#capabilities/compaction/events'
import type {} from '#capabilities/subagents/events'
import type { ContentBlock, ReplyBlock, UserMessage } from '#core/llm/messages'
import type { SessionEvent, SessionEventMap, TurnEnd } from '#core/session/events'
import type { SessionSummary } from '#core/session/summary'
import type { DiffHunk } from '#core/tools/cards'
import { PROGRAMS } from '../events.ts'
import { Html, markdown, markup } from './html.ts'
import { STYLE } from './style.ts'

/** A tree of sessions, root first, already masked. */
export interface PageSource {
  sessions: SessionSummary[]
  pages(id: string): AsyncIterable<SessionEvent[]>
  attachment(hash: string): Promise<Buffer | undefined>
}

type Call = Partial<SessionEventMap['tool/call']>

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
const ENDINGS: Record<TurnEnd['outcome'], string> = {
  completed: '',
  cancelled: 'Stopped',
  failed: 'Failed',
  interrupted: 'Interrupted',
  forked: '',
}

const titleOf = ({ title }: SessionSummary): string => title || 'Untitled session'
const when = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`
const folded = (label: string, body: Html | Html[]): Html =>
  markup`<details class="note"><summary>${label}</summary>${body}</details>`
const plain = (text: string): Html => markup`<p class="plain">${text}</p>`
/** A parser drops a newline that comes first in a `pre`, so it is given one to drop. */
const pre = (text: string | Html[]): Html => markup`<pre>\n${text}</pre>`

function diff(hunks: DiffHunk[]): Html {
  const lines = hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines])
  return pre(
    lines.map(
      (line) => markup`<span class="${{ '+': 'added', '-': 'removed', '@': 'hunk' }[line[0]!]}">${line}\n</span>`,
    ),
  )
}

function argumentList(json = '{}'): Html {
  try {
    const rows = Object.entries(JSON.parse(json) as object).map(
      ([name, value]) => markup`<dt>${name}</dt><dd>${typeof value === 'string' ? value : JSON.stringify(value)}</dd>`,
    )
    return markup`${rows.length > 0 && markup`<dl>${rows}</dl>`}`
  } catch {
    return pre(json)
  }
}

/** Draws one session's events. A call is drawn with its result. */
class Transcript {
  readonly calls = new Map<string, Call>()
  readonly #source: PageSource

  constructor(source: PageSource) {
    this.#source = source
  }

  async draw({ type, data, time }: SessionEvent): Promise<Html | Html[] | false | undefined> {
    switch (type) {
      case 'user/message':
        // Context, such as the date, is for the model alone.
        return data.message.key === undefined && this.#message(data.message, time)
      case 'assistant/message':
        return data.message.content.flatMap((block) => this.#reply(block))
      case 'tool/call':
        return void this.calls.set(data.callId, { ...this.calls.get(data.callId), ...data })
      case 'tool/result':
        return this.#result(data)
      case 'subagent/started':
        return markup`<p class="aside">Subagent <a href="#s-${data.id}">${data.name}</a></p>`
      case 'turn/end':
        return (
          !!ENDINGS[data.outcome] &&
          markup`<p class="aside failed">${ENDINGS[data.outcome]}${data.error && `: ${data.error.message}`}</p>`
        )
      case 'compaction/end':
        return (
          !data.error && folded('The context was compacted', plain(data.summary ?? 'Old tool results were shortened.'))
        )
      case 'command/output':
        return folded(`/${data.name}`, plain(data.output))
      case 'session/imported':
        return markup`<p class="aside">Imported from ${PROGRAMS[data.program]}</p>`
      default:
        return undefined
    }
  }

  async #message({ content, source, label }: UserMessage, time: number): Promise<Html> {
    const body = await this.#content(content, plain)
    if (source !== 'person' && source !== 'parent') return folded(label ?? source, body)
    return markup`<div class="person"><p class="by">${source === 'person' ? 'Person' : 'Parent agent'} · ${when(time)}</p>${body}</div>`
  }

  #reply(block: ReplyBlock): Html | [] {
    if (block.type === 'text') return markup`<div class="reply">${markdown(block.text)}</div>`
    if (block.type === 'reasoning') return block.text ? folded('Thinking', plain(block.text)) : []
    this.calls.set(block.id, { name: block.name, arguments: block.arguments })
    return []
  }

  async #result({
    message: { callId, name, content, errorCode },
    view,
    parentId,
  }: SessionEventMap['tool/result']): Promise<Html> {
    const { title, arguments: json } = this.calls.get(callId) ?? {}
    this.calls.delete(callId)
    const failure = view?.card === 'terminal' && view.exitCode ? `exit ${view.exitCode}` : 'failed'
    const badges = [
      view?.card === 'diff' &&
        markup`<span class="ok">+${view.added}</span><span class="failed">−${view.removed}</span>`,
      errorCode && markup`<span class="failed">${failure}</span>`,
    ]
    const body = [view?.card === 'diff' ? diff(view.hunks) : argumentList(json), await this.#content(content, pre)]
    return markup`<details class="call${parentId && ' nested'}"><summary><b>${name}</b><code>${title}</code>${badges}</summary>${body}</details>`
  }

  async #content(blocks: ContentBlock[], drawText: (text: string) => Html): Promise<Html[]> {
    const drawn: Html[] = []
    for (const block of blocks) {
      const base64 = block.attachment && (await this.#source.attachment(block.attachment))?.toString('base64')
      if (block.type === 'image') {
        drawn.push(
          base64
            ? markup`<img alt="Attached image" src="data:${block.mediaType};base64,${base64}">`
            : plain('[An image that is no longer stored]'),
        )
      } else if (block.name) {
        const link =
          base64 &&
          markup`<p><a download="${block.name}" href="data:application/octet-stream;base64,${base64}">Save this file</a></p>`
        drawn.push(folded(block.name, markup`${pre(block.text)}${link}`))
      } else drawn.push(drawText(block.text))
    }
    return drawn
  }
}

function heading(session: SessionSummary, parent?: SessionSummary): Html {
  const { createdAt, model, tokens, cost, cwd } = session
  const project = !parent && cwd.split(/[\\/]/).at(-1)
  const facts = [
    project,
    when(createdAt),
    model?.id,
    tokens && `${tokens.toLocaleString('en')} tokens`,
    cost && `$${cost.toFixed(cost < 0.01 ? 4 : 2)}`,
  ]
  const origin = parent && markup`Subagent of <a href="#s-${parent.id}">${titleOf(parent)}</a> · `
  const title = parent ? markup`<h2>${titleOf(session)}</h2>` : markup`<h1>${titleOf(session)}</h1>`
  return markup`<header>${title}<p>${origin}${facts.filter(Boolean).join(' · ')}</p></header>`
}

/** One page that has no script and loads nothing. Subagents follow their root, each in a section. */
export async function* htmlPage(source: PageSource): AsyncGenerator<string> {
  const { sessions } = source
  yield markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${titleOf(sessions[0]!)}</title><style>${new Html(STYLE)}</style></head><body><main>\n`.text
  for (const session of sessions) {
    const transcript = new Transcript(source)
    yield markup`<section id="s-${session.id}">${heading(
      session,
      sessions.find(({ id }) => id === session.parentId),
    )}\n`.text
    for await (const events of source.pages(session.id)) {
      for (const event of events) {
        const drawn = await transcript.draw(event)
        if (drawn) yield markup`${drawn}\n`.text
      }
    }
    const unfinished = [...transcript.calls.values()].map(
      ({ name, title }) => markup`<p class="aside">Not finished: ${name} ${title}</p>`,
    )
    yield markup`${unfinished}</section>\n`.text
  }
  yield '<footer>Exported from Bridle, with known secrets masked.</footer></main></body></html>\n'
}
