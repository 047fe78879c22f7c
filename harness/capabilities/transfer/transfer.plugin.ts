import { definePlugin } from '#core/kernel/plugin'
import { latest } from '#core/session/events'
import { PROGRAMS } from './events.ts'
import type { Transfer } from './transfer.ts'

const imported = latest('session/imported')

export default definePlugin({
  inject: ['agents', 'attachments', 'kernel', 'prompt', 'sessions', 'store'],
  apply(ctx) {
    ctx.sessions.define(ctx, ['session/imported', 'import/inert'], { ignorable: true })
    ctx.prompt.context(ctx, 'import', ({ session }) => {
      const origin = session.project(imported)
      if (!origin) return []
      const text =
        `The conversation so far was imported from a ${PROGRAMS[origin.program]} log. Call only the tools that you are offered now. ` +
        'No permission, job, goal or schedule that it mentions still holds, and files may have changed since. ' +
        `The project is at ${session.header.cwd}.`
      return [{ key: 'import', label: 'How the session was imported', text }]
    })
    ctx.provide('transfer', {
      async *export(id, format) {
        yield* (await import('./export/export.ts')).exportSession(ctx, id, format)
      },
      import: async (request) => (await import('./import/import.ts')).importLog(ctx, request),
    } satisfies Transfer)
  },
})
