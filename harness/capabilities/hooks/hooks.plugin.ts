import { existsSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import { agentHomes } from '#capabilities/settings/agent-homes'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import type {} from './events.ts'
import type { AgentHooks } from './providers/agent-hooks.ts'

const IN_PROJECT = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/hooks.json',
  '.codex/config.toml',
  '.bridle/hooks.json',
]
const SCRIPTS = ['.claude/hooks', '.codex/hooks', '.bridle/hooks']

export default definePlugin({
  inject: ['agents', 'kernel', 'person', 'prompt', 'sandbox', 'sessions', 'subprocess', 'trust'],
  /** `otherAgents`: whether to run the hooks that Claude Code and Codex have at home. */
  config: z.strictObject({ otherAgents: z._default(z.boolean(), true) }),
  apply(ctx, { otherAgents }) {
    const { kernel, person, prompt, trust } = ctx
    const { claude, codex } = agentHomes(kernel)
    const inCodex = ['hooks.json', 'config.toml'].map((name) => path.join(codex, name))
    const atHome = [
      ...(otherAgents ? [path.join(claude, 'settings.json'), ...inCodex] : []),
      path.join(kernel.home, 'hooks.json'),
    ]
    for (const name of [...IN_PROJECT, ...SCRIPTS]) trust.covers(ctx, name)
    ctx.sessions.define(ctx, ['hook/ran'], { ignorable: true })
    const hooked = new Map<Agent, AgentHooks>()

    async function load(agent: Agent): Promise<void> {
      const home = atHome.filter(existsSync)
      const own = IN_PROJECT.map((name) => path.join(agent.project, name)).filter(
        (file) => existsSync(file) && !home.includes(file),
      )
      if (home.length + own.length === 0 && !hooked.has(agent)) return
      const { AgentHooks, readHooks } = await import('./providers/agent-hooks.ts')
      const isTrusted = own.length > 0 && trust.status(agent.project).state === 'trusted'
      const isCodex = (file: string): boolean =>
        inCodex.includes(file) || path.basename(path.dirname(file)) === '.codex'
      const found = await readHooks(
        [...home, ...own].map((file) => ({ file, isCodex: isCodex(file), isFromProject: own.includes(file) })),
        isTrusted,
      )
      if (!hooked.has(agent)) hooked.set(agent, new AgentHooks(ctx, agent))
      hooked.get(agent)!.use(found)
    }

    // These come first: a hook may refuse a prompt before others act on it, or change a call before others judge it.
    const first = { prepend: true }
    ctx.on(
      'agent/pre-step',
      async (step) => {
        if (step.opensTurn) await load(step.agent)
        await hooked.get(step.agent)?.beforeStep(step)
      },
      first,
    )
    ctx.on('tools/pre-execute', (call, next) => hooked.get(call.agent)?.beforeCall(call, next) ?? next(), first)
    ctx.on('tools/approve', (call, needs, next) => hooked.get(call.agent)?.approve(call, needs, next) ?? next(), first)
    ctx.on('tools/post-execute', (call, next) => hooked.get(call.agent)?.afterCall(call, next) ?? next())
    ctx.on('agent/turn-stopping', (agent, signal) => hooked.get(agent)?.beforeStop(signal))
    ctx.on('session/event', (session, event) => {
      if (event.type.startsWith('compaction/')) hooked.get(ctx.agents.get(session.id)!)?.observe(event)
    })
    prompt.context(ctx, 'hooks', (agent) => hooked.get(agent)?.afterCompaction() ?? [])
    ctx.on('person/requests', () => {
      for (const request of person.pending()) hooked.get(ctx.agents.get(request.sessionId)!)?.notify(request)
    })
    ctx.on('trust/changed', (project) => {
      for (const [agent, hooks] of hooked)
        if (agent.project === project) hooks.dropUnless(trust.status(project).state === 'trusted')
    })
    // First, while the agent still has its sandbox.
    ctx.on(
      'agent/disposing',
      async (agent) => {
        await hooked.get(agent)?.end()
        hooked.delete(agent)
      },
      { prepend: true },
    )
    ctx.effect(() => () => hooked.forEach((hooks) => hooks.abort()))
  },
})
