import * as z from 'zod/mini'
import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['agents', 'api', 'approvals', 'person', 'trust'],
  /** `waitForClient`: requests wait while no client watches them, and so outlast a reload or a lost connection. */
  config: z.strictObject({ waitForClient: z._default(z.boolean(), true) }),
  apply(ctx, { waitForClient }) {
    const { agents, api, approvals, person, trust } = ctx

    if (waitForClient) person.attend(ctx)
    api.feed(ctx, 'requests.watch', (_, push) => {
      push(person.pending())
      const stops = [person.attend(ctx), ctx.on('person/requests', () => push(person.pending()))]
      return () => stops.forEach((stop) => void stop())
    })
    api.method(ctx, 'requests.answer', ({ id, answer }) => person.answer(id, answer))

    api.method(ctx, 'permissions.defaults', () => approvals.defaults)
    api.method(ctx, 'permissions.set', async ({ id, preset }) => approvals.setPreset(await agents.resume(id), preset))
    api.method(ctx, 'rules.list', () => approvals.rules())
    api.method(ctx, 'rules.revoke', ({ id }) => approvals.revoke(id))

    api.method(ctx, 'trust.status', ({ project }) => trust.status(resolveFolder(project)))
    api.method(ctx, 'trust.list', ({ projects }) =>
      [...new Set([...projects, ...trust.list()])]
        .map((project) => trust.status(project))
        .filter(({ state, files }) => state !== 'untrusted' || files.length > 0),
    )
    api.method(ctx, 'trust.grant', ({ project, digest }) => trust.grant(resolveFolder(project), digest))
    api.method(ctx, 'trust.revoke', ({ project }) => trust.revoke(project))
  },
})
