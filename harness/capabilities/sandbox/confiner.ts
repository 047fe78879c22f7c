import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Running } from '#capabilities/subprocess/running'
import type { OwnedProcess, Program } from '#capabilities/subprocess/subprocess'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import type { Backend, Cell } from '#native-sandbox/backend'
import type { BackendName, SandboxStatus } from '#native-sandbox/enforcement'
import {
  chooseBackend,
  Guard,
  ownTurn,
  prepareEnvironment,
  spawnUnconfined,
  unconfinedTerminal,
  withoutSecrets,
} from '#native-sandbox/index'
import { entryAt } from '#native-sandbox/paths'
import type { SandboxPolicy } from '#native-sandbox/policy'
import type { Policies } from './policies.ts'
import type { ConfinedProcess, ConfinedRequest, ConfinedTerminal } from './sandbox.ts'
import { sweepOldFolders } from './sweep.ts'
import { startWatch, watched, type Watch } from './watch.ts'

interface Spare {
  key: string
  policy: SandboxPolicy
  tree: Promise<OwnedProcess | undefined>
  isDead: boolean
}

/** What one agent has running. A subagent shares the cell, and so the loopback, of the agent that started it. */
interface Tenant {
  running: Running
  shared: { backend?: Backend; cell?: Cell; tenants: number }
  spare?: Spare
}

const keyOf = (request: ConfinedRequest): string => JSON.stringify({ ...request, signal: undefined })
const isConfined = (policy: SandboxPolicy): boolean => policy.mode !== 'danger-full-access'

/** Runs agents' programs on the backend that this machine has. */
export class Confiner {
  readonly guard: Guard
  readonly #ctx: Context
  readonly #policies: Policies
  readonly #options: { backend?: BackendName; passEnv: string[] }
  readonly #tenants = new WeakMap<Agent, Tenant>()
  /** A process keeps the policy that it started with, so the only way to take a right from it is to end it. */
  readonly #holders = new Set<{ agent: Agent; hasLostRights(): boolean; end(): void }>()
  #choice?: ReturnType<typeof chooseBackend>

  constructor(ctx: Context, policies: Policies, options: { backend?: BackendName; passEnv: string[] }) {
    this.#ctx = ctx
    this.#policies = policies
    this.#options = options
    this.guard = new Guard(path.join(ctx.kernel.home, 'displaced'))
    void sweepOldFolders(
      ctx.kernel.home,
      ctx.agents.list().map(({ id }) => id),
    )
  }

  async status(): Promise<SandboxStatus> {
    // The person may have followed the advice. Agents that already have a cell keep their backend.
    if ((await this.#choice)?.rejected.length) this.#choice = undefined
    const { backend, rejected } = await (this.#choice ??= chooseBackend(this.#options.backend))
    return { backend: backend && { name: backend.name, enforcement: backend.enforcement }, rejected }
  }

  async backend(agent: Agent): Promise<Backend> {
    const { shared } = this.#tenant(agent)
    if (shared.backend) return shared.backend
    const { backend, rejected } = await (this.#choice ??= chooseBackend(this.#options.backend))
    if (backend) return (shared.backend ??= backend)
    this.#choice = undefined // the person may install what is missing
    const reasons = rejected.map((each) => `${each.backend}: ${each.reason}`).join(' ')
    throw new BridleError(
      'SANDBOX_UNAVAILABLE',
      `No sandbox works on this machine, so the command was not run. ${reasons} The person can run \`bridle doctor\` to see how to fix this.`,
    )
  }

  async spawn(agent: Agent, request: ConfinedRequest): Promise<ConfinedProcess> {
    const tenant = this.#tenant(agent)
    const world = request.local ? undefined : this.#ctx.get('world')
    if (!tenant.spare && !world) {
      // Making a policy and its mounts takes milliseconds too. Waiting for the probe first keeps the turns apart.
      if (this.#policies.mode(agent) !== 'danger-full-access') await this.backend(agent)
      await ownTurn()
    }
    const policy = this.#policies.policy(agent, request.grants)
    const hasLostRights = this.#policies.lossTest(agent, request.grants)
    const own = (tree: ConfinedProcess): ConfinedProcess => {
      void tree.ended.then(this.#hold(agent, hasLostRights, () => void tree.kill()))
      return tenant.running.add(tree, request.signal)
    }
    if (world) return own(await world.spawn(agent, policy, request))
    const watch = await this.#watch(agent, policy, request)
    try {
      const { spare } = tenant
      const isUsable = spare?.policy === policy && spare.key === keyOf(request)
      if (isUsable) tenant.spare = undefined
      const waiting = isUsable ? await spare.tree : undefined
      const tree = waiting && !spare?.isDead ? waiting : await this.#launch(agent, policy, request)
      return own(watched(tree, watch))
    } catch (error) {
      watch?.end()
      throw error
    }
  }

  async prewarm(agent: Agent, request: ConfinedRequest): Promise<void> {
    // Forking holds this thread and a core for milliseconds, so the model's request leaves first.
    await sleep(2)
    await ownTurn()
    if (!agent.busy || this.#ctx.get('world')) return
    const tenant = this.#tenant(agent)
    const [key, policy] = [keyOf(request), this.#policies.policy(agent, request.grants)]
    if (tenant.spare?.key === key && tenant.spare.policy === policy && !tenant.spare.isDead) return
    void this.dropSpare(agent)

    const spare: Spare = {
      key,
      policy,
      isDead: false,
      tree: this.#launch(agent, policy, request).catch(() => undefined),
    }
    void spare.tree.then((tree) => tree?.exited).then(() => (spare.isDead = true))
    tenant.spare = spare
  }

  async dropSpare(agent: Agent): Promise<void> {
    const tenant = this.#tenants.get(agent)
    const spare = tenant?.spare
    if (!spare) return
    tenant.spare = undefined
    await (await spare.tree)?.kill()
  }

  async terminal(agent: Agent, request: ConfinedRequest): Promise<ConfinedTerminal> {
    const policy = this.#policies.policy(agent, request.grants)
    const hasLostRights = this.#policies.lossTest(agent, request.grants)
    const pty = await this.#ctx.get('world')?.terminal(agent, policy, request)
    const program = await this.#program(agent, policy, request)
    const confined = pty
      ? { ...program, pty }
      : isConfined(policy)
        ? await (await this.#cell(agent)).terminal(policy, program)
        : unconfinedTerminal(program)
    const watch = pty ? undefined : await this.#watch(agent, policy, request)
    const { promise: revoked, resolve } = Promise.withResolvers<void>()
    const release = agent.scope.ctx.effect(() => [() => watch?.end(), this.#hold(agent, hasLostRights, resolve)])
    return { ...confined, revoked, release: () => void release() }
  }

  recheck(): void {
    const losers = [...this.#holders].filter((holder) => holder.hasLostRights())
    for (const holder of losers) {
      this.#holders.delete(holder)
      holder.end()
    }
    for (const agent of new Set(losers.map((holder) => holder.agent))) {
      const text = 'The sandbox has narrowed, so the processes that were started with more rights have been ended.'
      agent.inject(userMessage(text, { source: 'sandbox', label: 'Processes ended: the sandbox narrowed' }))
    }
  }

  async evict(agent: Agent): Promise<void> {
    const tenant = this.#tenants.get(agent)
    if (!tenant) return
    await Promise.all([this.dropSpare(agent), tenant.running.close()])
    if (--tenant.shared.tenants === 0) await tenant.shared.cell?.close()
  }

  #hold(agent: Agent, hasLostRights: () => boolean, end: () => void): () => void {
    const holder = { agent, hasLostRights, end }
    this.#holders.add(holder)
    // The mode may have changed while the process was starting.
    if (hasLostRights()) this.recheck()
    return () => void this.#holders.delete(holder)
  }

  #tenant(agent: Agent): Tenant {
    const known = this.#tenants.get(agent)
    if (known) return known
    const parent = this.#policies.parentOf(agent)
    const tenant: Tenant = { running: new Running(), shared: parent ? this.#tenant(parent).shared : { tenants: 0 } }
    tenant.shared.tenants++
    this.#tenants.set(agent, tenant)
    return tenant
  }

  async #cell(agent: Agent): Promise<Cell> {
    const backend = await this.backend(agent)
    return (this.#tenant(agent).shared.cell ??= backend.openCell())
  }

  async #program(
    agent: Agent,
    policy: SandboxPolicy,
    { argv, cwd = agent.cwd, env }: ConfinedRequest,
  ): Promise<Program> {
    if (!entryAt(`${cwd}${path.sep}.`)?.isDirectory()) throw new BridleError('NO_FOLDER', `${cwd} is not a folder.`)
    const inherited = await this.#ctx.subprocess.environment()
    const passed = Object.fromEntries(this.#options.passEnv.map((name) => [name, inherited[name]]))
    const base = { ...withoutSecrets(inherited), ...passed, PWD: cwd }
    return { argv, cwd, env: { ...(isConfined(policy) ? prepareEnvironment(policy, base) : base), ...env } }
  }

  async #launch(agent: Agent, policy: SandboxPolicy, request: ConfinedRequest): Promise<OwnedProcess> {
    const spec = { ...request, ...(await this.#program(agent, policy, request)) }
    return isConfined(policy) ? (await this.#cell(agent)).spawn(policy, spec) : spawnUnconfined(spec)
  }

  async #watch(agent: Agent, policy: SandboxPolicy, { grants = [] }: ConfinedRequest): Promise<Watch | undefined> {
    if (!isConfined(policy)) return undefined
    const current = (): SandboxPolicy => this.#policies.policy(agent, grants)
    const granted = [...this.#policies.grants(agent), ...grants]
    return startWatch({ agent, policy, current, granted, guard: this.guard, backend: await this.backend(agent) })
  }
}
