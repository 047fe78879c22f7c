import { findCommand } from '#capabilities/subprocess/find-command'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { ModelInfo } from '#core/llm/model-info'
import { agentsSection, allAgents, type AgentSpec } from './catalog.ts'
import type { OutsideAgents } from './outside-agents.ts'

/** A session is another agent's when its model is `outside/ID`. */
const PROVIDER = 'outside'

/** What Claude Code and Codex load from a project, and which can name programs to run. */
const PROJECT_FILES = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.mcp.json',
  '.codex/config.toml',
  '.codex/hooks.json',
]

/** It compacts its own context, so Bridle's must never look full. */
const asModel = ({ id, name }: AgentSpec): ModelInfo => ({ id, name, contextWindow: 1e9, maxOutput: 1, efforts: [] })

export default definePlugin({
  inject: ['agents', 'llm', 'prompt', 'sandbox', 'sessions', 'settings', 'subagents', 'subprocess', 'tools', 'trust'],
  apply(ctx) {
    const { agents, llm, prompt, sessions, settings, subagents, subprocess, tools, trust } = ctx
    const configured = settings.section(ctx, 'agents', agentsSection)
    const enabled = (): AgentSpec[] => allAgents(configured()).filter((spec) => spec.enabled)
    sessions.define(ctx, ['outside/session'], { ignorable: true })
    for (const file of PROJECT_FILES) trust.covers(ctx, file)

    llm.register(ctx, {
      id: PROVIDER,
      name: 'Other agents',
      hidden: true,
      models: async () => allAgents(configured()).map(asModel),
      stream: () =>
        Promise.reject(
          new BridleError('OUTSIDE_AGENT', 'This session is another agent’s, which manages its own context.'),
        ),
    })

    subagents.source(ctx, PROVIDER, () =>
      enabled().map(({ id }) => [
        id,
        // The preset has no part in its turns, so it is the one that costs least to start.
        (parent, _, worktree) =>
          agents.create({
            cwd: parent.project,
            worktree,
            parentId: parent.id,
            model: { provider: PROVIDER, id },
            preset: 'minimal',
          }),
      ]),
    )

    prompt.context(ctx, 'outside-agents', (agent) => {
      const ids = enabled().map(({ id }) => id)
      if (ids.length === 0 || !tools.list(agent).some(({ name }) => name === 'subagent')) return []
      const text = `subagent also takes as its context: ${ids.join(', ')}. Each is another coding agent, which sees only the prompt and runs outside the sandbox. Use one when the person asks for it.`
      return [{ key: 'outside-agents', label: 'Other agents', text }]
    })

    ctx.on('agent/turn', async (agent, signal, next) => {
      const { model } = agent.session.summary
      if (model?.provider !== PROVIDER) return next()
      // Checked here, since a model can be named in other ways than through the provider above.
      const spec = enabled().find(({ id }) => id === model.id)
      if (!spec)
        throw new BridleError('AGENT_OFF', `${model.id} is off. The person can enable it in Settings → Integrations.`)
      const { runOutsideTurn } = await import('./providers/turn.ts')
      await runOutsideTurn(ctx, spec, agent, signal)
    })

    ctx.provide('outsideAgents', {
      async list() {
        const env = await subprocess.environment()
        return allAgents(configured()).map(({ id, name, command, enabled: on = false, install, limits }) => ({
          id,
          name,
          command,
          install,
          limits,
          enabled: on,
          installed: findCommand(env, command) !== undefined,
        }))
      },
    } satisfies OutsideAgents)
  },
})
