import { existsSync } from 'node:fs'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import { readYaml } from '#core/kernel/yaml'
import type { Projection, SessionHeader } from '#core/session/events'
import { defaultPolicy, freshnessOf, spillFolder } from '#native-sandbox/default-policy'
import { realPath } from '#native-sandbox/paths'
import { hiddenUnder, SANDBOX_MODES, type Grant, type SandboxMode, type SandboxPolicy } from '#native-sandbox/policy'
import { DEFAULT_MODE, loggedMode } from './events.ts'

export const hiddenPaths = z._default(
  z.array(z.string().check(z.minLength(1), z.regex(/^[^*?]*$/, 'a path, not a pattern'))),
  [],
)
/** A project can only narrow its sandbox, so this file needs no trust. */
const projectFile = z.strictObject({ hidden: hiddenPaths })

const settingsOf = (project: string): string => path.join(project, '.bridle', 'sandbox.yml')

const loggedGrants: Projection<Grant[]> = {
  init: () => [],
  apply: (grants, event) => (event.type === 'sandbox/granted' ? [...grants, event.data.grant] : grants),
}

const forkedFrom: Projection<string[]> = {
  init: () => [],
  apply: (ids, event) => (event.type === 'session/forked' ? [...ids, event.data.from] : ids),
}

/** Works out each agent's policy from its log, its parent's, and the files of its project. */
export class Policies {
  readonly sources = new Registry<(agent: Agent) => readonly Grant[]>('grant source')
  readonly limits = new Registry<(agent: Agent) => SandboxMode | undefined>('sandbox limit')
  readonly originals = new Registry<SessionHeader>('original project')
  readonly #ctx: Context
  readonly #kernel: Context['kernel']
  readonly #state: Context['state']
  readonly #hidden: string[]
  readonly #cache = new WeakMap<Agent, { key: string; policy: SandboxPolicy; isFresh(): boolean }>()

  constructor(ctx: Context, hidden: string[]) {
    this.#ctx = ctx
    this.#kernel = ctx.kernel
    this.#state = ctx.state
    this.#hidden = hidden
  }

  parentOf(agent: Agent): Agent | undefined {
    return this.#ctx.agents.parentOf(agent)
  }

  mode(agent: Agent): SandboxMode {
    const parent = this.parentOf(agent)
    const modes = [
      agent.session.project(loggedMode)?.mode ?? DEFAULT_MODE,
      parent && this.mode(parent),
      ...this.#limits(agent),
    ]
    return SANDBOX_MODES.find((mode) => modes.includes(mode))!
  }

  grants(agent: Agent): Grant[] {
    const parent = this.parentOf(agent)
    const kept = [...this.sources.visible(agent.scope).values()].flatMap((source) => source(agent))
    return this.#permitted(agent, [
      ...(parent ? this.grants(parent) : []),
      ...kept,
      ...agent.session.project(loggedGrants),
    ])
  }

  #limits(agent: Agent): (SandboxMode | undefined)[] {
    return [...this.limits.visible(agent.scope).values()].map((limit) => limit(agent))
  }

  #isHeldReadOnly(agent: Agent): boolean {
    const parent = this.parentOf(agent)
    return this.#limits(agent).includes('read-only') || (!!parent && this.#isHeldReadOnly(parent))
  }

  #permitted(agent: Agent, grants: Grant[]): Grant[] {
    if (grants.length === 0 || !this.#isHeldReadOnly(agent)) return grants
    return grants.filter((grant) => grant.kind !== 'path' || grant.access !== 'write')
  }

  #rights(agent: Agent, extra: readonly Grant[]): { mode: SandboxMode; grants: Grant[] } {
    return { mode: this.mode(agent), grants: this.#permitted(agent, [...this.grants(agent), ...extra]) }
  }

  /** Returns a test of whether the agent has lost any of the rights that it has now. */
  lossTest(agent: Agent, extra: readonly Grant[] = []): () => boolean {
    const before = this.#rights(agent, extra)
    return () => {
      const { mode, grants } = this.#rights(agent, extra)
      if (mode === 'danger-full-access') return false
      const isKept = (grant: Grant): boolean => grants.some((kept) => isDeepStrictEqual(kept, grant))
      return SANDBOX_MODES.indexOf(mode) < SANDBOX_MODES.indexOf(before.mode) || !before.grants.every(isKept)
    }
  }

  #loaded(): string[] {
    return [...this.#kernel.pluginPaths, ...(this.#kernel.patches ?? [])]
  }

  policy(agent: Agent, extra: readonly Grant[] = []): SandboxPolicy {
    const { mode, grants } = this.#rights(agent, extra)
    const key = JSON.stringify([mode, grants, this.#loaded()])
    const cached = this.#cache.get(agent)
    if (cached?.key === key && cached.isFresh()) return cached.policy

    const policy = this.#withInherited(agent, this.#make(agent.session.header, mode, grants))
    this.#cache.set(agent, { key, policy, isFresh: freshnessOf(policy, [settingsOf(agent.project)]) })
    return policy
  }

  /** The sessions whose spilled output and attached files its history, or its parent's task for it, may name. */
  #forebears(agent: Agent): string[] {
    const parent = this.parentOf(agent)
    return [...agent.session.project(forkedFrom), ...(parent ? [parent.id, ...this.#forebears(parent)] : [])]
  }

  #withInherited(agent: Agent, policy: SandboxPolicy): SandboxPolicy {
    const own = policy.rules.find((rule) => rule.path === policy.outputDir)
    if (!own) return policy
    const home = realPath(this.#kernel.home)
    const inherited = [...new Set(this.#forebears(agent))].map((id) => ({ ...own, path: spillFolder(home, id) }))
    return { ...policy, rules: policy.rules.toSpliced(policy.rules.indexOf(own), 0, ...inherited) }
  }

  hidden(header: SessionHeader): string[] {
    const policy = this.#make(header, 'read-only', [])
    return hiddenUnder(policy, policy.workspace)
  }

  /** What is hidden in a worktree or a copy stays hidden in the project too. */
  #listed({ cwd: project, worktree }: SessionHeader): string[] {
    const file = settingsOf(project)
    const listed = [...this.#hidden, ...(existsSync(file) ? readYaml(file, projectFile, {}).hidden : [])]
    const inside = listed.filter((name) => !/^~($|[\\/])/.test(name))
    const folders = worktree ? [project, worktree.cwd] : [project]
    return [...listed, ...folders.flatMap((folder) => inside.map((name) => path.resolve(folder, name)))]
  }

  /** The first branch seen holds for every later session too, which could not tell who had changed HEAD. */
  #pinned(key: string, head: string): string {
    if (this.#state.get(key) === undefined) this.#state.set(key, head)
    return this.#state.get(key) as string
  }

  #make(header: SessionHeader, mode: SandboxMode, grants: Grant[]): SandboxPolicy {
    const { id, cwd: project, worktree } = header
    const { home, env } = this.#kernel
    const hidden = [header, ...this.originals.visible().values()].flatMap((each) => this.#listed(each))
    const userHome = process.platform === 'win32' ? env.USERPROFILE : env.HOME
    return defaultPolicy({
      mode,
      grants,
      hidden,
      loaded: this.#loaded(),
      workspace: worktree?.cwd ?? project,
      worktree: worktree && { ...worktree, project },
      pinBranch: (gitFolder, head) => this.#pinned(`branch-pin:${gitFolder}`, head),
      bridleHome: home,
      owner: id,
      userHome,
    })
  }
}
