import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { validate } from '#core/validate'
import type { Person } from './person.ts'
import type { PendingRequest } from './requests.ts'

export default definePlugin({
  inject: ['agents', 'sessions'],
  apply(ctx) {
    const { agents } = ctx
    const waiting = new Map<string, { request: PendingRequest; settle(value: unknown): void }>()
    let attendants = 0

    ctx.sessions.define(ctx, ['person/asked', 'person/settled'], { ignorable: true })

    ctx.provide('person', {
      async ask(agent, kind, details, schema, signal) {
        signal.throwIfAborted()
        if (attendants === 0) return undefined
        const id = crypto.randomUUID()
        const lineage = agents.lineage(agent).map((each) => each.id)
        const request = { id, kind, details, sessionId: agent.id, lineage, askedAt: Date.now() }
        agent.session.append('person/asked', { id, kind })
        return new Promise((resolve, reject) => {
          const remove = (): void => {
            signal.removeEventListener('abort', withdraw)
            waiting.delete(id)
            agent.session.append('person/settled', { id })
            agent.scope.emit('person/requests')
          }
          const withdraw = (): void => {
            reject(signal.reason as Error)
            remove()
          }
          const settle = (value: unknown): void => {
            resolve(validate(schema, value, 'BAD_INPUT', 'The answer'))
            remove()
          }
          signal.addEventListener('abort', withdraw)
          waiting.set(id, { request: request as PendingRequest, settle })
          agent.scope.emit('person/requests')
        })
      },
      attend(owner) {
        return owner.effect(() => {
          attendants++
          return () => attendants--
        })
      },
      pending: () => Array.from(waiting.values(), ({ request }) => request),
      answer(id, value) {
        const entry = waiting.get(id)
        if (!entry) throw new BridleError('NO_REQUEST', 'That request has been answered or withdrawn.')
        entry.settle(value)
      },
    } satisfies Person)
  },
})
