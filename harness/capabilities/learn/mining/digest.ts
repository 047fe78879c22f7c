import type { Decided, Rule } from '#capabilities/approvals/events'
import { proposeRules, subjectOf } from '#capabilities/approvals/rules'
import type { Mask } from '#capabilities/secrets/mask'
import type { Shell } from '#capabilities/shell/shell'
import type {} from '#capabilities/transfer/events'
import { textOf, type UserMessage } from '#core/llm/messages'
import type { SessionEvent, SessionEventMap, SessionHeader } from '#core/session/events'
import type { Charts } from '../results.ts'
import { actionOf, type Action, type Surroundings } from './calls.ts'
import { charted } from './charts.ts'
import { markOf } from './marks.ts'
import { holdsSecret, Provenance } from './screen.ts'
import { instructionsIn } from './sentences.ts'

const CHARACTERS_IN_A_TOKEN = 4
const FAILURES = ['EXIT_NONZERO', 'TIMEOUT', 'TOOL_FAILED']

/** A place in a session, with its share of what the step cost. */
export interface Spot {
  seq: number
  step: number
  tokens: number
}

export interface Call extends Action, Spot {
  failed?: true
  /** A program made it. */
  nested?: true
}

/** All that the miners need of one session. */
export interface Digest {
  id: string
  /** The topmost session of its tree. A pattern counts once for each tree. */
  root: string
  isImported: boolean
  startedAt: number
  steps: number
  calls: Call[]
  said: (Spot & { text: string; marks: string[] })[]
  asked: (Spot & { rule: Rule; mark: string; allowed: boolean })[]
  /** The tokens that each tool adds to a request. */
  offered: [name: string, tokens: number][]
  charts: Charts
}

export interface Reading {
  header: SessionHeader
  root: string
  /** Where an imported session worked before. */
  formerFolder?: string
  mask: Mask
  dialect: Shell['dialect']
}

interface OpenCall {
  logged: SessionEventMap['tool/call']
  input: Record<string, unknown>
  spot: Spot
  action?: Action
}

function parseInput(json = ''): Record<string, unknown> {
  try {
    return { ...(JSON.parse(json) as object) }
  } catch {
    return {}
  }
}

export const ruleMark = ({ need, tool, prefix, exact }: Rule): string =>
  markOf(JSON.stringify([Object.entries(need).map(String).sort(), tool, prefix, exact?.script, exact?.cwd]))

export async function digestOf(events: () => AsyncIterable<SessionEvent[]>, reading: Reading): Promise<Digest> {
  const { header, root, formerFolder, mask, dialect } = reading
  const cwd = header.worktree?.cwd ?? header.cwd
  const provenance = new Provenance()
  const around: Surroundings = { roots: [cwd, formerFolder ?? cwd], mask, provenance }
  const blank = (): Pick<Digest, 'isImported' | 'startedAt' | 'steps' | 'calls' | 'said' | 'asked'> => ({
    isImported: false,
    startedAt: 0,
    steps: 0,
    calls: [],
    said: [],
    asked: [],
  })
  const offered = new Map<string, number>()
  const open = new Map<string, OpenCall>()
  let own = blank()
  let chart = charted.init(header)
  let reply: { tokens: number; inputs: Map<string, string> } | undefined
  const spotAt = (seq: number, share = 1): Spot => ({
    seq,
    step: own.steps,
    tokens: Math.round((reply?.tokens ?? 0) / share),
  })

  function hear(message: string, seq: number): void {
    const wasDone = (verb: string): boolean =>
      [...own.calls, ...open.values().map(({ action }) => action)].some((call) =>
        call?.text?.split(/\W/).includes(verb),
      )
    // What opens a session is its task.
    for (const sentence of reply ? instructionsIn(message, wasDone) : []) {
      const isFit = !holdsSecret(sentence.text, mask) && !provenance.isCopied(sentence.text.replace(/[.!。！]$/, ''))
      if (isFit) own.said.push({ ...spotAt(seq), ...sentence })
    }
    provenance.addSaid(message)
  }

  function onMessage({ source, key, content }: UserMessage, seq: number): void {
    const text = textOf(content.filter((block) => !block.attachment))
    if (source === 'person') {
      provenance.addOutput(textOf(content.filter((block) => block.attachment)))
      hear(text, seq)
    } else if (key === 'more-tools') {
      for (const [line, name] of text.matchAll(/^- ([\w-]+): .*/gm)) offered.set(name!, line.length)
    } else if (key?.startsWith('mcp:')) {
      const server = /^MCP server "([a-z\d-]{1,32})": [1-9]/i.exec(text)?.[1]
      if (server) offered.set(`mcp__${server}__`, text.length)
    } else if (!key) provenance.addOutput(text)
  }

  async function onDecision({ callId, by, needs, allowed, comment }: Decided): Promise<void> {
    const call = open.get(callId)
    if (!call || by !== 'person') return
    if (comment) hear(comment, call.spot.seq)

    const subject = await subjectOf({ tool: call.logged, input: call.input, agent: { cwd } }, dialect)
    for (const rule of proposeRules(subject, needs)) {
      const isFit = (!rule.exact || call.action?.text) && !holdsSecret(JSON.stringify(rule), mask)
      if (isFit) own.asked.push({ ...call.spot, rule, mark: ruleMark(rule), allowed })
    }
  }

  function onResult({ message: { callId, content, errorCode } }: SessionEventMap['tool/result']): void {
    const { action, spot, logged } = open.get(callId) ?? {}
    open.delete(callId)
    provenance.addOutput(textOf(content))
    // One that was refused or stopped says nothing about what works.
    if (!action || !spot || (errorCode && (action.kind !== 'command' || !FAILURES.includes(errorCode)))) return
    own.calls.push({
      ...spot,
      ...action,
      ...(errorCode && { failed: true }),
      ...(logged?.parentId && { nested: true }),
    })
  }

  for await (const batch of events()) {
    for (const event of batch) {
      const { seq, time } = event
      chart = charted.apply(chart, event)
      if (event.type === 'user/message') onMessage(event.data.message, seq)
      else if (event.type === 'tool/result') onResult(event.data)
      else if (event.type === 'approval/decided') await onDecision(event.data)
      else if (event.type === 'assistant/message') {
        const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = event.data.usage ?? {}
        const calls = event.data.message.content.filter((block) => block.type === 'tool-call')
        reply = {
          tokens: input + cacheRead + cacheWrite + output,
          inputs: new Map(calls.map((call) => [call.id, call.arguments])),
        }
        own.startedAt ||= time
        own.steps++
      } else if (event.type === 'tool/call') {
        const logged = event.data
        const input = parseInput(logged.arguments ?? reply?.inputs.get(logged.callId))
        const spot = spotAt(seq, logged.parentId ? Infinity : reply?.inputs.size || 1)
        open.set(logged.callId, { logged, input, spot, action: actionOf(logged, input, around) })
      } else if (event.type === 'request/header') {
        for (const tool of event.data.tools) offered.set(tool.name, JSON.stringify(tool).length)
      } else if (event.type === 'session/imported') {
        own.isImported = true
        // Only its end says where its paths start.
        if (event.data.folder && !formerFolder) return digestOf(events, { ...reading, formerFolder: event.data.folder })
      } else if (event.type === 'session/forked') {
        // What came before belongs to the session that it was copied from.
        own = blank()
      }
    }
  }
  own.calls.sort((a, b) => a.seq - b.seq)
  const sizes = Array.from(offered, ([name, size]): [string, number] => [name, Math.ceil(size / CHARACTERS_IN_A_TOKEN)])
  return { id: header.id, root, ...own, offered: sizes, charts: chart.charts }
}
