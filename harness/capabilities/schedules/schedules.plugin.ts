import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { scheduleList, type Schedule } from './events.ts'
import type { Schedules } from './schedules.ts'

/** Timers stand still while a computer sleeps, so the clock is read at least this often. */
const CHECK_MS = 15_000
const MAX_SCHEDULES = 20
/** Holds each session's next due time, so that it can be found without reading any log. */
const DUE = 'schedule:'

/** Times that were missed are made up with one message, and a repeat is skipped while the last one is still queued. */
function send(agent: Agent, schedule: Schedule, now: number): void {
  const { id, prompt, at, everyMs, left } = schedule
  const heading = `Schedule ${id} is due`
  const isQueued = agent.inbox.some(({ message }) => message.source === `schedule:${id}`)
  if (everyMs && left > 1) {
    agent.session.append('schedule/set', { ...schedule, at: now + everyMs - ((now - at) % everyMs), left: left - 1 })
  } else agent.session.append('schedule/ended', { id, reason: 'finished' })
  if (isQueued) return
  const text = `${heading} (set for ${new Date(at).toString()}):\n${prompt}`
  agent.followup(
    userMessage(text, { source: `schedule:${id}`, label: `Scheduled: ${prompt.slice(0, 120).toWellFormed()}` }),
  )
}

export default definePlugin({
  inject: ['agents', 'sessions', 'state'],
  config: z.strictObject({ maxRepeats: z._default(z.int().check(z.positive()), 100) }),
  apply(ctx, { maxRepeats }) {
    const { agents, sessions, state } = ctx
    const timers = new Map<Agent, NodeJS.Timeout>()

    function disarm(agent: Agent): void {
      clearTimeout(timers.get(agent))
      timers.delete(agent)
    }

    function arm(agent: Agent): void {
      disarm(agent)
      const next = agent.session.project(scheduleList)[0]?.at
      const check = (): void => {
        const now = Date.now()
        for (const schedule of agent.session.project(scheduleList)) if (schedule.at <= now) send(agent, schedule, now)
        // A full disk must not end the process. The timer is set by then, and the next check stores the time.
        Promise.try(arm, agent).catch(() => {})
      }
      if (next !== undefined) timers.set(agent, setTimeout(check, Math.max(0, Math.min(next - Date.now(), CHECK_MS))))
      if (state.get(DUE + agent.id) !== next) state.set(DUE + agent.id, next)
    }

    sessions.define(ctx, ['schedule/set', 'schedule/ended'])
    ctx.on('agent/created', (agent) => {
      if (agent.session.project(scheduleList).length > 0) arm(agent)
    })
    ctx.on('agent/disposing', disarm)
    ctx.effect(() => () => timers.keys().forEach(disarm))

    ctx.provide('schedules', {
      add(agent, fields) {
        const { session } = agent
        if (session.header.parentId)
          throw new BridleError('NO_SCHEDULE', 'A subagent cannot have schedules. Tell your parent.')
        if (session.project(scheduleList).length >= MAX_SCHEDULES) {
          throw new BridleError('TOO_MANY_SCHEDULES', `There are ${MAX_SCHEDULES} schedules already. Cancel one.`)
        }
        const schedule = { ...fields, id: `s${session.events.length}`, left: fields.everyMs ? maxRepeats : 1 }
        session.append('schedule/set', schedule)
        arm(agent)
        return schedule
      },

      cancel(agent, id) {
        if (!agent.session.project(scheduleList).some((schedule) => schedule.id === id)) {
          throw new BridleError('NO_SCHEDULE', `There is no schedule "${id}".`)
        }
        agent.session.append('schedule/ended', { id, reason: 'cancelled' })
        arm(agent)
      },

      async wakeDue() {
        for (const [id, at] of state.entries(DUE)) {
          if ((at as number) > Date.now() || agents.get(id)) continue
          try {
            if (!sessions.summary(id).archived) arm(await agents.resume(id))
          } catch (error) {
            // Any other failure may pass: the session is open elsewhere, or its folder is on a missing drive.
            if (describeError(error).code === 'NO_SESSION') state.set(DUE + id, undefined)
          }
        }
      },
    } satisfies Schedules)
  },
})
