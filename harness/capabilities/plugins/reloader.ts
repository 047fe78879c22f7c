import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { describeError } from '#core/errors'
import type { Kernel } from '#core/kernel/boot'
import { isBuiltIn, loadRow, type LoadedRow, type RowTree } from '#core/kernel/mount'
import type { Context } from '#core/kernel/plugin'
import { scopeOf } from '#core/kernel/scope'
import { isLoadBearing } from './services.ts'
import { filesIn, stampOf } from './stamp.ts'
import type { Holdup, PluginStatus } from './status.ts'
import { uiScripts } from './ui-scripts.ts'
import { uncaught } from './uncaught.ts'

declare module '@deepseek-ai/cordis' {
  interface Events {
    'plugins/status'(status: PluginStatus): void
  }
}

const POLL_MS = 300
const RESTART = 'This change takes effect when Bridle is next started, because agents and windows depend on the row.'
const WAITING = 'This change takes effect once the agents that use the row have finished their turns.'

const addressOf = ({ source }: RowTree, id: string): string => (source.preset ? `${source.preset}/${id}` : id)
const failed = (error: unknown, id?: string): Holdup => ({ id, kind: 'failed', message: describeError(error).message })

/** Keeps the running rows in step with the files that they come from. */
export class Reloader {
  status: PluginStatus = { holdups: [], ui: [] }
  readonly #ctx: Context
  readonly #kernel: Kernel
  #queue: Promise<unknown> = Promise.resolve()
  #swapping?: Promise<void>
  /** Of the files, when the last reload read them. */
  #stamps: Map<string, string>
  /** For each change that waits, whether it still has to. */
  #waits: (() => boolean)[] = []
  #stopped = false

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#kernel = ctx.kernel
    // A poll of a dozen files sees through renames and links, and is deaf to the logs' constant writes beside them.
    this.#stamps = new Map([...this.#stamp()].filter(([key]) => !key.startsWith('ui ')))
    let before = this.#stamps
    const timer = setInterval(() => {
      const now = this.#stamp()
      // Only once they have held still, so that a file is not read half-saved.
      if (isDeepStrictEqual(now, before) && !isDeepStrictEqual(now, this.#stamps)) void this.reload()
      before = now
      this.#resume()
    }, POLL_MS).unref()
    const show = (error: unknown, location?: string): void => this.#showUncaught(error, location)
    uncaught.on('fault', show)
    const stop = async (): Promise<void> => {
      this.#stopped = true
      uncaught.off('fault', show)
      clearInterval(timer)
      await this.#queue
      for (const { script } of this.status.ui) uiScripts.delete(script)
    }
    ctx.effect(() => stop)
    ctx.on('kernel/stopping', stop)
    ctx.on('agent/status', () => this.#resume())
    // A turn that starts now must not slip through the gap between a guard's old version and its new one.
    ctx.on('agent/pre-step', () => this.#swapping, { prepend: true })
  }

  /** The status, after a reload if one is due. */
  async current(): Promise<PluginStatus> {
    await (isDeepStrictEqual(this.#stamp(), this.#stamps) ? this.#queue : this.reload())
    return this.status
  }

  /** Never rejects: what could not be done is in the status. */
  reload(): Promise<PluginStatus> {
    const run = async (): Promise<PluginStatus> => {
      if (this.#stopped) return this.status
      this.#stamps = this.#stamp()
      this.#waits = []
      const holdups: Holdup[] = []
      for (const tree of this.#kernel.trees)
        holdups.push(...(await this.#update(tree).catch((error) => [failed(error)])))
      const ui = await this.#compileUi(holdups)
      const distinct = new Map(holdups.map((holdup) => [`${holdup.id} ${holdup.message}`, holdup]))
      this.status = { holdups: [...distinct.values()], ui }
      this.#ctx.emit('plugins/status', this.status)
      return this.status
    }
    const done = this.#queue.then(run)
    this.#queue = done
    return done
  }

  /** It stands until the next reload, and only the first for each row, since a timer may throw again and again. */
  #showUncaught(error: unknown, location?: string): void {
    const [id] = [...this.#kernel.trees].flatMap((tree) =>
      [...tree.running.values()].flatMap(({ row }) => (row.plugin === location ? addressOf(tree, row.id) : [])),
    )
    if (this.status.holdups.some((known) => known.id === id && known.kind === 'failed')) return
    const holdup = failed(`A plugin left an error uncaught: ${describeError(error).message}`, id)
    this.status = { ...this.status, holdups: [...this.status.holdups, holdup] }
    this.#ctx.emit('plugins/status', this.status)
  }

  #resume(): void {
    if (this.#waits.every((isBlocked) => isBlocked())) return
    this.#waits = []
    void this.reload()
  }

  #stamp(): Map<string, string> {
    const { home, patches = [], pluginPaths, trees } = this.#kernel
    const files = [
      ...['patch.yml', 'patch.yaml'].map((name) => path.join(home, name)),
      ...['profiles', 'presets', 'bundles'].flatMap((name) => filesIn(path.join(home, name))),
      ...patches,
      ...pluginPaths,
    ]
    const stamps = new Map(files.map((file) => [file, stampOf(file)]))
    // Rows also start and stop with presets and agents, and their UI must follow.
    for (const tree of trees)
      for (const { plugin } of tree.running.values()) if (plugin.ui) stamps.set(`ui ${plugin.ui}`, '')
    return stamps
  }

  async #update(tree: RowTree): Promise<Holdup[]> {
    if (!(await tree.isUp)) return []
    const rows = tree.source.compose?.()?.filter(({ disabled }) => !disabled)
    if (!rows) return []
    const holdups = new Map<string, Holdup>()
    const gone = [...tree.running.keys()].filter((id) => !rows.some((row) => row.id === id)).reverse()
    const changes = new Map<string, LoadedRow | undefined>(gone.map((id) => [id, undefined]))
    for (const row of rows) {
      if (!isBuiltIn(row) && row.layers.some((file) => tree.source.pinned?.includes(file))) continue
      try {
        const [next, now] = [await loadRow(row, this.#kernel), tree.running.get(row.id)]
        if (next.plugin !== now?.plugin || !isDeepStrictEqual(row.config ?? {}, now.row.config ?? {}))
          changes.set(row.id, next)
      } catch (error) {
        holdups.set(row.id, failed(error, addressOf(tree, row.id)))
      }
    }
    // A row may need one that stands after it, so go round until nothing more succeeds.
    for (let left = Infinity; changes.size < left;) {
      left = changes.size
      for (const [id, next] of changes) {
        const holdup = await this.#apply(tree, id, next)
        if (holdup) holdups.set(id, holdup)
        else if (changes.delete(id)) holdups.delete(id)
      }
    }
    return [...holdups.values()]
  }

  async #apply(tree: RowTree, rowId: string, next: LoadedRow | undefined): Promise<Holdup | undefined> {
    const id = addressOf(tree, rowId)
    if (isLoadBearing(this.#kernel, tree, rowId)) return { id, kind: 'restart', message: RESTART }
    const replaces = tree.running.has(rowId)
    const scope = scopeOf(tree.ctx)
    const isBlocked = (): boolean =>
      this.#ctx.agents.list().some((agent) => (agent.busy || agent.expecting) && agent.scope.chain.includes(scope))
    if (replaces && isBlocked()) {
      this.#waits.push(isBlocked)
      return { id, kind: 'waiting', message: WAITING }
    }
    const swap = tree.swap(rowId, next).then(
      () => undefined,
      (error: unknown) => failed(error, id),
    )
    if (replaces) this.#swapping = swap.then(() => {})
    return swap
  }

  /** UI that no longer compiles stays as it was. */
  async #compileUi(holdups: Holdup[]): Promise<PluginStatus['ui']> {
    const found = new Map<string, PluginStatus['ui'][number]>()
    for (const tree of this.#kernel.trees) {
      for (const { row, plugin } of tree.running.values()) {
        if (!plugin.ui || isBuiltIn(row) || found.has(plugin.ui)) continue
        const id = addressOf(tree, row.id)
        const last = this.status.ui.find((entry) => entry.id === id)
        try {
          const code = Buffer.from((await import('./ui-bundle.ts')).bundleUi(plugin.ui, this.#kernel.pluginPaths))
          const isSame = last && uiScripts.get(last.script)?.equals(code)
          // Scripts are served without the secret, so the name is one.
          const script = isSame ? last.script : `plugin-${crypto.randomUUID()}.js`
          uiScripts.set(script, code)
          found.set(plugin.ui, { id, script })
        } catch (error) {
          holdups.push(failed(error, id))
          if (last) found.set(plugin.ui, last)
        }
      }
    }
    const ui = [...found.values()]
    for (const { script } of this.status.ui) if (!ui.some((kept) => kept.script === script)) uiScripts.delete(script)
    return ui
  }
}
