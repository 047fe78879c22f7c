import type { Usage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import type {} from '#capabilities/person/requests'
import type { Charts } from '../results.ts'

/** A longer silence is a crash, a sleeping machine or a person who has left. */
const MAX_GAP_MS = 3_600_000
const NOT_THE_TOOLS_FAULT = ['CANCELLED', 'TOOL_NOT_STARTED']

export const noCharts = (): Charts => ({ days: {}, tools: {}, waits: { model: 0, person: 0 } })

function add<Row extends object>(table: Record<string, Row>, key: string, amounts: Row): void {
  const old = (Object.hasOwn(table, key) ? table[key] : {}) as Record<string, number>
  const sums = Object.entries(amounts).map(([field, amount]) => [field, (amount as number) + (old[field] ?? 0)])
  if (key !== '__proto__') table[key] = Object.fromEntries(sums) as Row
}

export function addCharts(total: Charts, { days, tools, waits }: Charts): void {
  for (const [date, day] of Object.entries(days)) add(total.days, date, day)
  for (const [name, tool] of Object.entries(tools)) add(total.tools, name, tool)
  total.waits.model += waits.model
  total.waits.person += waits.person
}

function addUsage({ days }: Charts, time: number, { input, cacheRead, cacheWrite, cost = 0 }: Usage): void {
  const date = new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
  add(days, date, { cost, input: input + cacheRead + cacheWrite, cached: cacheRead })
}

interface State {
  charts: Charts
  /** A subagent's time is already its parent's wait for it. */
  isTimed: boolean
  /** That of the last event, within a turn. */
  time?: number
  asked: number
  open: Map<string, string>
}

/** Each moment of a turn goes to one of: the person, the call that began last, the model. */
export const charted: Projection<State> = {
  init: ({ parentId }) => ({ charts: noCharts(), isTimed: !parentId, asked: 0, open: new Map() }),
  apply(state, event) {
    const { charts, open } = state
    const gap = Math.max(0, event.time - (state.time ?? event.time))
    const ms = state.isTimed && gap < MAX_GAP_MS ? gap : 0
    if (state.asked > 0) charts.waits.person += ms
    else if (open.size === 0) charts.waits.model += ms
    else if (ms > 0) add(charts.tools, [...open.values()].at(-1)!, { calls: 0, failures: 0, ms })
    if (state.time !== undefined || event.type === 'turn/start') state.time = event.time

    if (event.type === 'assistant/message' || event.type === 'request/error' || event.type === 'usage/aside') {
      if (event.data.usage) addUsage(charts, event.time, event.data.usage)
    } else if (event.type === 'tool/call') open.set(event.data.callId, event.data.name)
    else if (event.type === 'tool/result') {
      const { callId, name, errorCode } = event.data.message
      const failures = errorCode && !NOT_THE_TOOLS_FAULT.includes(errorCode) ? 1 : 0
      add(charts.tools, open.get(callId) ?? name, { calls: 1, failures, ms: 0 })
      open.delete(callId)
    } else if (event.type === 'person/asked') state.asked++
    else if (event.type === 'person/settled') state.asked--
    else if (event.type === 'turn/end') return { ...state, time: undefined, asked: 0, open: new Map() }
    else if (event.type === 'session/forked') state.charts = noCharts()
    return state
  },
}
