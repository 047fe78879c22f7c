import path from 'node:path'
import { text } from 'node:stream/consumers'
import { ripgrepPath } from '#capabilities/fs/ripgrep-path'
import type { ConfinedProcess, ConfinedRequest, Pty } from '#capabilities/sandbox/sandbox'
import { knownSecrets } from '#capabilities/secrets/known'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import type { SandboxPolicy } from '#native-sandbox/policy'
import { Machine } from './machine.ts'
import { LIST_FILES, Mirror } from './mirror.ts'
import { openPty, spawn } from './programs.ts'

const RENEW_MS = 60_000

interface Rental {
  key: string
  root: Agent
  mirror: Promise<Mirror>
  /** The standing policy of its last user, for changes that no call is waiting for. */
  policy: SandboxPolicy
  users: number
  usedAt: number
  timer: NodeJS.Timeout
}

function tell(agent: Agent, notes: string[]): void {
  if (notes.length > 0) agent.inject(userMessage(notes.join('\n'), { source: 'sandbox', label: 'Files at E2B' }))
}

/** The sandboxes of this process. An agent shares one with its subagents, if they have its folder and mode. */
export class Machines {
  readonly #ctx: Context
  readonly #config: { template: string; idleMinutes: number }
  readonly #rentals = new Map<string, Rental>()
  readonly #unveiled = new Map<string, Set<string>>()

  constructor(ctx: Context, config: { template: string; idleMinutes: number }) {
    this.#ctx = ctx
    this.#config = config
  }

  async use<T>(agent: Agent, policy: SandboxPolicy, work: (mirror: Mirror, rental: Rental) => Promise<T>): Promise<T> {
    const rental = this.#rentals.get(this.#keyOf(agent, policy)) ?? this.#rent(agent, policy)
    const standing = this.#ctx.sandbox.policy(agent)
    if (standing.mode === policy.mode) rental.policy = standing
    const release = this.#hold(rental)
    const mirror = await rental.mirror
    try {
      await mirror.inTurn(() => mirror.send(rental.policy))
      return await work(mirror, rental)
    } catch (error) {
      if (error instanceof BridleError || !(await mirror.machine.isGone())) throw error
      this.#forget(rental)
      throw new BridleError('E2B_ENDED', 'The E2B sandbox has ended. The next call gets a new one, with the project.')
    } finally {
      release()
      tell(agent, mirror.notes.splice(0))
    }
  }

  async spawn(agent: Agent, policy: SandboxPolicy, request: ConfinedRequest): Promise<ConfinedProcess> {
    const [tree, finish, rental] = await this.#start(agent, policy, (machine) =>
      spawn(machine, { ...request, cwd: request.cwd ?? agent.cwd }),
    )
    const repairs: string[] = []
    const exited = tree.exited.then(async (code) => (repairs.push(...(await finish())), code))
    let hasEnded = false
    void tree.ended.then(() => (hasEnded = true))
    const ended = exited
      .then(async () => {
        if (hasEnded) return
        await tree.ended
        tell(agent, await this.#collect(rental, policy))
      })
      .finally(this.#hold(rental))
    return { ...tree, repairs, exited, ended, kill: () => tree.kill().then(() => ended) }
  }

  async terminal(agent: Agent, policy: SandboxPolicy, request: ConfinedRequest): Promise<Pty> {
    const [pty, finish] = await this.#start(agent, policy, (machine) =>
      openPty(machine, { ...request, cwd: request.cwd ?? agent.cwd }),
    )
    const ended = pty.ended.then(async (exitCode) => (tell(agent, await finish()), { exitCode }))
    return { ...pty, onExit: (listener) => void ended.then(listener) }
  }

  /** Copies both ways, if programs are running in the agent's sandbox. */
  async catchUp(agent: Agent): Promise<void> {
    const rental = this.#rentals.get(this.#keyOf(agent, this.#ctx.sandbox.policy(agent)))
    if (rental?.users) tell(agent, await this.#collect(rental, rental.policy, true))
  }

  /** Ends the sandboxes of one agent, or all of them. */
  async close(root?: Agent): Promise<void> {
    const rentals = [...this.#rentals.values()].filter((rental) => !root || rental.root === root)
    await Promise.all(rentals.map((rental) => this.#end(rental)))
  }

  /** Returns the program, and what to call when it has exited. */
  #start<T>(
    agent: Agent,
    policy: SandboxPolicy,
    start: (machine: Machine) => Promise<T>,
  ): Promise<[T, () => Promise<string[]>, Rental]> {
    return this.use(agent, policy, async ({ machine }, rental) => {
      const online = Number(policy.network)
      const goOffline = (): Promise<void> => machine.countOnline(-online).catch(() => {})
      try {
        await machine.countOnline(online)
        const program = await start(machine)
        const release = this.#hold(rental)
        const finish = (): Promise<string[]> =>
          goOffline()
            .then(() => this.#collect(rental, policy))
            .finally(release)
        return [program, finish, rental]
      } catch (error) {
        await goOffline()
        throw error
      }
    })
  }

  async #collect(rental: Rental, policy: SandboxPolicy, alsoSend = false): Promise<string[]> {
    if (this.#rentals.get(rental.key) !== rental) return []
    try {
      const mirror = await rental.mirror
      await mirror.inTurn(() => mirror.bringHome(policy).then(() => (alsoSend ? mirror.send(policy) : undefined)))
      return mirror.notes.splice(0)
    } catch (error) {
      return [`The latest changes have not reached the person’s folder: ${describeError(error).message}`]
    }
  }

  #hold(rental: Rental): () => void {
    rental.users++
    return () => {
      rental.users--
      rental.usedAt = Date.now()
    }
  }

  #rootOf(agent: Agent): Agent {
    const parent = this.#ctx.agents.get(agent.session.header.parentId ?? '')
    return parent ? this.#rootOf(parent) : agent
  }

  /** Each mode has a sandbox apart, or a refused write could come home with another agent's. */
  #keyOf(agent: Agent, { workspace, mode }: SandboxPolicy): string {
    return JSON.stringify([this.#rootOf(agent).id, workspace, mode])
  }

  #rent(agent: Agent, policy: SandboxPolicy): Rental {
    const { kernel, sandbox, subprocess } = this.#ctx
    const folder = policy.workspace
    async function list(): Promise<string[]> {
      const ripgrep = await subprocess.spawn({ argv: [await ripgrepPath(), ...LIST_FILES], cwd: folder })
      ripgrep.stderr.resume()
      return (await text(ripgrep.stdout)).split('\0').filter(Boolean)
    }
    const home = {
      folder,
      list,
      unveiled: this.#unveiled.set(folder, this.#unveiled.get(folder) ?? new Set()).get(folder)!,
      journal: path.join(kernel.home, 'recovery'),
      hidden: () => sandbox.hidden(agent.session.header),
      secrets: () => knownSecrets(this.#ctx),
    }
    const rental: Rental = {
      key: this.#keyOf(agent, policy),
      root: this.#rootOf(agent),
      mirror: Machine.start(kernel.env, this.#config.template, folder).then((machine) => new Mirror(machine, home)),
      policy,
      users: 0,
      usedAt: Date.now(),
      timer: setInterval(() => void this.#tend(rental), RENEW_MS).unref(),
    }
    this.#rentals.set(rental.key, rental)
    rental.mirror.catch(() => this.#forget(rental))
    return rental
  }

  async #tend(rental: Rental): Promise<void> {
    const isIdle = rental.users === 0 && Date.now() - rental.usedAt >= this.#config.idleMinutes * 60_000
    await (isIdle ? this.#end(rental) : rental.mirror.then(({ machine }) => machine.renew()).catch(() => {}))
  }

  #forget(rental: Rental): void {
    clearInterval(rental.timer)
    if (this.#rentals.get(rental.key) === rental) this.#rentals.delete(rental.key)
  }

  async #end(rental: Rental): Promise<void> {
    const last = this.#collect(rental, rental.policy)
    this.#forget(rental)
    await last
    await (await rental.mirror.catch(() => undefined))?.machine.kill()
  }
}
