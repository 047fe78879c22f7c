import { existsSync } from 'node:fs'
import path from 'node:path'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import { readYaml } from '#core/kernel/yaml'
import { latest, type Projection } from '#core/session/events'
import { defaultPolicy, freshnessOf } from '#native-sandbox/default-policy'
import { SANDBOX_MODES, type Grant, type SandboxMode, type SandboxPolicy } from '#native-sandbox/policy'

export const hiddenPaths = z._default(z.array(z.string().check(z.minLength(1), z.regex(/^[^*?]*$/, 'a path, not a pattern'))), [])
/** A project can only narrow its sandbox, so this file needs no trust. */
const projectFile = z.strictObject({ hidden: hiddenPaths })

export const loggedMode = latest('sandbox/mode')
const loggedGrants: Projection<Grant[]> = {
  init: () => [],
  apply: (grants, event) => (event.type === 'sandbox/granted' ? [...grants, event.data.grant] : grants),
}

/** Works out each agent's policy from its log, its parent's, and the files of its project. */
export class Policies {
  readonly sources = new Registry<(agent: Agent) => readonly Grant[]>('grant source')
  readonly #ctx: Context
  readonly #defaults: { mode: SandboxMode; hidden: string[] }
  readonly #cache = new WeakMap<Agent, { key: string; policy: SandboxPolicy; isFresh(): boolean }>()

  constructor(ctx: Context, defaults: { mode: SandboxMode; hidden: string[] }) {
    this.#ctx = ctx
    this.#defaults = defaults
  }

  parentOf(agent: Agent): Agent | undefined {
    const { parentId } = agent.session.header
    return parentId ? this.#ctx.agents.get(parentId) : undefined
  }

  mode(agent: Agent): SandboxMode {
    const own = agent.session.project(loggedMode)?.mode ?? this.#defaults.mode
    const parent = this.parentOf(agent)
    const limit = parent ? this.mode(parent) : own
    return SANDBOX_MODES.indexOf(own) < SANDBOX_MODES.indexOf(limit) ? own : limit
  }

  grants(agent: Agent): Grant[] {
    const parent = this.parentOf(agent)
    // A child that was made read-only does not get its parent's writes back.
    const inherited = parent && this.mode(parent) === this.mode(agent) ? this.grants(parent) : []
    const kept = [...this.sources.visible(agent.scope).values()].flatMap((source) => source(agent))
    return [...inherited, ...kept, ...agent.session.project(loggedGrants)]
  }

  policy(agent: Agent, extra: readonly Grant[] = []): SandboxPolicy {
    const [mode, grants] = [this.mode(agent), [...this.grants(agent), ...extra]]
    const key = JSON.stringify([mode, grants])
    const cached = this.#cache.get(agent)
    if (cached?.key === key && cached.isFresh()) return cached.policy

    const { home, env } = this.#ctx.kernel
    const file = path.join(agent.cwd, '.bridle', 'sandbox.yml')
    const hidden = [...this.#defaults.hidden, ...(existsSync(file) ? readYaml(file, projectFile, {}).hidden : [])]
    const userHome = process.platform === 'win32' ? env.USERPROFILE : env.HOME
    const policy = defaultPolicy({ mode, grants, hidden, workspace: agent.cwd, bridleHome: home, owner: agent.id, userHome })
    this.#cache.set(agent, { key, policy, isFresh: freshnessOf(policy, [file]) })
    return policy
  }
}
