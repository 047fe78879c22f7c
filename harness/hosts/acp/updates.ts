import path from 'node:path'
import type { SessionUpdate, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk'
import { textOf, type ContentBlock } from '#core/llm/messages'
import type { SessionEvent, SessionEventMap } from '#core/session/events'
import type { CardKind } from '#core/tools/cards'

export const TOOL_KINDS: Record<CardKind, ToolKind> = {
  terminal: 'execute',
  diff: 'edit',
  read: 'read',
  search: 'search',
  web: 'fetch',
  generic: 'other',
}
const TODO_STATES = { pending: 'pending', active: 'in_progress', done: 'completed' } as const

export function chunk(speaker: 'user_message' | 'agent_message' | 'agent_thought', text: string): SessionUpdate {
  return { sessionUpdate: `${speaker}_chunk`, content: { type: 'text', text } }
}

/** Editors draw content as Markdown, and this text must stay text. */
export function verbatim(text: string): ToolCallContent[] {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1)
  return text ? [{ type: 'content', content: { type: 'text', text: `${fence}\n${text}\n${fence}` } }] : []
}

function result({ message, view }: SessionEventMap['tool/result'], cwd: string): SessionUpdate {
  const file = view && 'path' in view ? path.resolve(cwd, view.path) : ''
  const side = (lines: string[], sign: string): string =>
    lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : [])).join('')
  const diffs = (view?.card === 'diff' ? view.hunks : []).map(({ lines }): ToolCallContent => ({
    type: 'diff',
    path: file,
    oldText: view?.card === 'diff' && view.created ? null : side(lines, '-'),
    newText: side(lines, '+'),
  }))
  return {
    sessionUpdate: 'tool_call_update',
    toolCallId: message.callId,
    status: message.errorCode ? 'failed' : 'completed',
    content: diffs.length > 0 ? diffs : verbatim(textOf(message.content)),
    locations: file ? [{ path: file }] : undefined,
  }
}

const shown = (block: ContentBlock): string =>
  block.type === 'image' ? ' [image]' : block.attachment ? ` [${block.name}]` : block.text

function parsed(json = ''): unknown {
  try {
    return JSON.parse(json)
  } catch {
    return json
  }
}

/** Turns one session's events, in order, into what an editor shows. Live, it has seen the messages already. */
export function updater(cwd: string): (event: SessionEvent, isReplay: boolean) => SessionUpdate[] {
  const inputs = new Map<string, string>()
  const open = new Set<string>()
  return ({ type, data }, isReplay) => {
    switch (type) {
      case 'user/message':
        if (!isReplay || data.message.source !== 'person') return []
        return [chunk('user_message', data.message.content.map(shown).join(''))]
      case 'assistant/message':
        inputs.clear()
        return data.message.content.flatMap((block) => {
          if (block.type === 'tool-call') inputs.set(block.id, block.arguments)
          else if (isReplay) return chunk(block.type === 'text' ? 'agent_message' : 'agent_thought', block.text)
          return []
        })
      case 'request/error':
        // What was streamed cannot be taken back.
        return isReplay || data.partial.length === 0
          ? []
          : [chunk('agent_message', '\n\n[This reply was cut off.]\n\n')]
      case 'tool/call': {
        const { callId: toolCallId, name, card } = data
        open.add(toolCallId)
        const title = card === 'terminal' && data.title ? data.title : `${name} ${data.title}`.trim()
        const rawInput = parsed(data.arguments ?? inputs.get(toolCallId))
        return [
          { sessionUpdate: 'tool_call', toolCallId, name, title, kind: TOOL_KINDS[card], status: 'pending', rawInput },
        ]
      }
      case 'tool/start':
        return isReplay ? [] : [{ sessionUpdate: 'tool_call_update', toolCallId: data.callId, status: 'in_progress' }]
      case 'tool/result':
        // A call that a stop kept out of the pipeline was never announced.
        return open.delete(data.message.callId) ? [result(data, cwd)] : []
      case 'todos/changed': {
        const entries = data.items.map(({ text, status }) => ({
          content: text,
          status: TODO_STATES[status],
          priority: 'medium' as const,
        }))
        return [{ sessionUpdate: 'plan', entries }]
      }
      case 'command/output':
        return [chunk('agent_message', data.output.replaceAll('\n', '  \n'))]
      case 'session/titled':
        return [{ sessionUpdate: 'session_info_update', title: data.title }]
      default:
        return []
    }
  }
}
