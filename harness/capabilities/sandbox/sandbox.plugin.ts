import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import type { Projection } from '#core/session/events'
import { isInside } from '#native-sandbox/paths'
import { SANDBOX_MODES } from '#native-sandbox/policy'
import type { Confiner } from './confiner.ts'
import { DEFAULT_MODE, loggedMode } from './events.ts'
import { hiddenPaths, Policies } from './policies.ts'
import type { Sandbox } from './sandbox.ts'

/** By then the request has left. */
const WARM_UP_MS = 20

const MODE_NOTES = {
  'read-only': 'The sandbox is now read-only: only $TMPDIR can be written, and there is no network.',
  'workspace-write':
    'The sandbox is now workspace-write: the project and $TMPDIR can be written, and there is no network.',
  'danger-full-access':
    'The sandbox is now off: commands and file tools have all of the person’s rights, and need no `request`.',
}

const toldOfMode: Projection<boolean> = {
  init: () => false,
  apply: (told, event) => told || (event.type === 'user/message' && event.data.message.key === 'sandbox'),
}

export default definePlugin({
  inject: ['agents', 'kernel', 'prompt', 'sessions', 'state', 'subprocess'],
  config: z.strictObject({
    mode: z._default(z.enum(SANDBOX_MODES), DEFAULT_MODE),
    backend: z.optional(z.enum(['bwrap', 'landlock', 'seatbelt', 'windows'])),
    hidden: hiddenPaths,
    /** Variables that commands get although they look like secrets. */
    passEnv: z._default(z.array(z.string()), []),
  }),
  apply(ctx, config) {
    ctx.sessions.define(ctx, ['sandbox/granted'])
    ctx.sessions.define(ctx, ['sandbox/mode'], { standing: true })
    const policies = new Policies(ctx, config.hidden)
    let loaded: Confiner | undefined
    async function confiner(): Promise<Confiner> {
      if (loaded) return loaded
      const { Confiner } = await import('./confiner.ts')
      return (loaded ??= new Confiner(ctx, policies, config))
    }

    const sandbox: Sandbox = {
      defaultMode: config.mode,
      mode: (agent) => policies.mode(agent),
      setMode(agent, mode) {
        if (agent.session.project(loggedMode)?.mode !== mode) agent.session.append('sandbox/mode', { mode })
        sandbox.recheck()
      },
      grant: (agent, grant) => agent.session.append('sandbox/granted', { grant }),
      addGrantSource: (owner, source) => void policies.sources.add(owner, crypto.randomUUID(), source),
      addLimit: (owner, limit) => void policies.limits.add(owner, crypto.randomUUID(), limit),
      hideAsFrom: (owner, original) => void policies.originals.add(owner, crypto.randomUUID(), original),
      recheck: () => loaded?.recheck(),
      policy: (agent, grants) => policies.policy(agent, grants),
      hidden: (header) => policies.hidden(header),
      async gap(agent) {
        if (policies.mode(agent) === 'danger-full-access' || ctx.get('world')) return undefined
        return (await (await confiner()).backend(agent)).gap?.(policies.policy(agent))
      },
      spawn: async (agent, request) => (await confiner()).spawn(agent, request),
      // A failure is reported when the program is really wanted.
      prewarm: (agent, request) => void loaded?.prewarm(agent, request).catch(() => {}),
      terminal: async (agent, request) => (await confiner()).terminal(agent, request),
      async changing(realPath, change) {
        const end = (await confiner()).guard.exempt(
          [realPath],
          (target) => isInside(realPath, target) || isInside(target, realPath),
        )
        return change().finally(end)
      },
      status: async () => (await confiner()).status(),
    }
    ctx.provide('sandbox', sandbox)

    ctx.on('agent/created', (agent) => {
      const { session } = agent
      if (session.project(loggedMode)) return
      const parent = policies.parentOf(agent)
      const fallback = session.history.length > 0 ? DEFAULT_MODE : config.mode
      const mode = parent ? (parent.session.project(loggedMode)?.mode ?? DEFAULT_MODE) : fallback
      // Logged, so that the session keeps it when it is opened without its parent or under other settings.
      if (mode !== DEFAULT_MODE) sandbox.setMode(agent, mode)
    })
    ctx.on('agent/status', (agent) => void (agent.busy || loaded?.dropSpare(agent)))
    // The first policy takes milliseconds to make, which are better spent while the model is answering.
    ctx.on('agent/pre-step', ({ agent, opensTurn }) => {
      if (!opensTurn) return
      setTimeout(() => {
        // A broken sandbox.yml is reported by the call that needs it.
        if (agent.busy) Promise.try(() => policies.policy(agent)).catch(() => {})
      }, WARM_UP_MS).unref()
    })
    ctx.on('agent/disposing', (agent) => loaded?.evict(agent))
    const { agents } = ctx
    ctx.effect(() => () => Promise.all(agents.list().map(async (agent) => loaded?.evict(agent))))

    ctx.prompt.context(ctx, 'sandbox', (agent) => {
      const mode = policies.mode(agent)
      const allowed = policies
        .grants(agent)
        .map((grant) => (grant.kind === 'path' ? `${grant.access} ${grant.path}` : 'network'))
      // The tools' descriptions already tell of the default.
      const hasNews = mode !== DEFAULT_MODE || allowed.length > 0 || agent.session.project(toldOfMode)
      const extras = allowed.length > 0 ? ` Also allowed, with no request: ${[...new Set(allowed)].join(', ')}.` : ''
      return hasNews ? [{ key: 'sandbox', label: 'Sandbox', text: MODE_NOTES[mode] + extras }] : []
    })
  },
})
