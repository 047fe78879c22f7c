import { realpathSync, statSync } from 'node:fs'
import { BridleError } from '../errors.ts'
import type { Kernel } from '../kernel/boot.ts'
import { RowTree } from '../kernel/mount.ts'
import type { Context } from '../kernel/plugin.ts'
import { composeTree, type Row } from '../kernel/rows.ts'
import { Scope } from '../kernel/scope.ts'
import type { ModelRef } from '../llm/messages.ts'
import type { WorktreeRef } from '../session/events.ts'
import type { Session } from '../session/session.ts'
import { Agent } from './agent.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    agents: Agents
  }
}

export interface NewAgent {
  cwd: string
  preset?: string
  model?: ModelRef
  parentId?: string
  worktree?: WorktreeRef
}

/** The folder's real path: sandboxes and session lists compare paths as text. */
export function resolveFolder(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder)
  throw new BridleError('NO_FOLDER', `${folder} is not a folder.`)
}

/** The live agents of this process. */
export class Agents {
  readonly defaultPreset: string
  readonly #ctx: Context
  readonly #kernel: Kernel
  readonly #live = new Map<string, Agent>()
  readonly #resuming = new Map<string, Promise<Agent>>()
  readonly #deleting = new Set<string>()
  readonly #presets = new Map<string, Promise<Scope>>()

  constructor(ctx: Context, defaultPreset: string) {
    this.#ctx = ctx
    this.#kernel = ctx.kernel
    this.defaultPreset = defaultPreset
  }

  get(id: string): Agent | undefined {
    return this.#live.get(id)
  }

  list(): Agent[] {
    return [...this.#live.values()]
  }

  parentOf({ session }: Agent): Agent | undefined {
    return this.#live.get(session.header.parentId ?? '')
  }

  /** The top agent first, this one last. An agent's ancestors are live whenever it is. */
  lineage(agent: Agent): [Agent, ...Agent[]] {
    const parent = this.parentOf(agent)
    return parent ? [...this.lineage(parent), agent] : [agent]
  }

  async create({ cwd, preset = this.defaultPreset, model, parentId, worktree }: NewAgent): Promise<Agent> {
    const { sessions, llm } = this.#ctx
    const selected = model ?? llm.defaultModel()
    llm.provider(selected.provider)
    const fields = { cwd: resolveFolder(cwd), preset, parentId, ...(worktree && { worktree }) }
    return this.#start(fields, () => {
      const session = sessions.create(fields)
      session.append('model/selected', { model: selected })
      return session
    })
  }

  /** The live agent of a stored session, started if need be. It does nothing until it is sent a message. */
  async resume(id: string): Promise<Agent> {
    const closing = this.#live.get(id)?.disposal
    if (closing) await Promise.allSettled([closing])
    if (this.#deleting.has(id)) throw new BridleError('SESSION_BUSY', 'This session is being deleted.')
    const known = this.#resuming.get(id) ?? this.#live.get(id)
    if (known) return known
    const { sessions } = this.#ctx
    const started = this.#start(sessions.header(id), () => sessions.open(id))
    this.#resuming.set(id, started)
    return started.finally(() => this.#resuming.delete(id))
  }

  /** Stops a session's agent and its descendants, and erases them all. */
  async delete(id: string): Promise<void> {
    const { sessions } = this.#ctx
    const { parentId } = sessions.header(id)
    if (parentId) throw new BridleError('IS_SUBAGENT', `A subagent goes with its parent. Delete ${parentId} instead.`)
    const tree = sessions.tree(id)
    for (const each of tree) this.#deleting.add(each)
    try {
      await Promise.allSettled(tree.flatMap((each) => this.#resuming.get(each) ?? []))
      for (const each of tree) await this.get(each)?.dispose()
      await sessions.delete(id)
    } finally {
      for (const each of tree) this.#deleting.delete(each)
    }
  }

  /** For a project whose folder has moved: stops its agents, and has its sessions go on in `to`. */
  async relocate(from: string, to: string): Promise<void> {
    await Promise.allSettled(this.#resuming.values())
    for (const agent of this.list()) if (agent.project === from) await agent.dispose()
    await this.#ctx.sessions.relocate(from, to)
  }

  async disposeAll(): Promise<void> {
    await Promise.allSettled(this.#resuming.values())
    await Promise.all(this.list().map((agent) => agent.dispose()))
  }

  async #start({ preset, cwd }: { preset: string; cwd: string }, openSession: () => Session): Promise<Agent> {
    const scope = await Scope.open((await this.presetScope(preset, cwd)).ctx)
    let agent: Agent | undefined
    try {
      agent = new Agent(openSession(), scope, this.#ctx.loop)
      const { id } = agent
      this.#live.set(id, agent)
      scope.ctx.effect(() => () => this.#live.delete(id))
      await scope.serial('agent/created', agent)
      return agent
    } catch (error) {
      await (agent ?? scope).dispose()
      throw error
    }
  }

  /** A preset's plugins start once, on first use, and its agents share them. */
  presetScope(name = this.defaultPreset, cwd?: string): Promise<Scope> {
    const projectPatches = (): { files?: string[]; version?: string } =>
      (cwd && this.#ctx.bail('agent/patches', cwd)) || {}
    const { files = [], version = '' } = projectPatches()
    const key = `${name} ${version}`
    const sources = { ...this.#kernel, patches: [...files, ...(this.#kernel.patches ?? [])] }
    const rows = (): Row[] => composeTree(sources, 'preset', name).rows
    // Once a project's files have changed, they are no longer those that were trusted.
    const compose = (): Row[] | undefined => (!version || projectPatches().version === version ? rows() : undefined)
    const mount = async (): Promise<Scope> => {
      const scope = await Scope.open(this.#ctx)
      try {
        await new RowTree(scope.ctx, this.#kernel, { preset: name, compose, pinned: files }).mount(rows())
        return scope
      } catch (error) {
        this.#presets.delete(key)
        await scope.dispose()
        throw error
      }
    }
    if (!this.#presets.has(key)) this.#presets.set(key, mount())
    return this.#presets.get(key)!
  }
}
