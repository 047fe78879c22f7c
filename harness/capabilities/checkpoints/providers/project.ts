import path from 'node:path'
import { Folder } from '#capabilities/fs/folder'
import { BridleError, describeError } from '#core/errors'
import { entryAt, isInside } from '#native-sandbox/paths'
import type { Change, ChangedFile, Span, Version } from '../events.ts'
import type { FileDiff, Limits, Restoration, Restored } from '../results.ts'
import { capture, locate, removeEntry, writeEntry } from './disk.ts'
import { Scanner, type Found } from './scanner.ts'
import { DAY_MS, Store } from './store.ts'
import { diffSpans, hunkSpan, unwind } from './unwind.ts'
import { hashesIn, hashOf, MB, storeFile } from './versions.ts'

/** All that is done with one project's files and its store. It blocks, so it lives in the worker. */
export class Project {
  readonly store: Store
  readonly #root: string
  readonly #limits: Limits
  readonly #scanner: Scanner

  constructor(home: string, root: string, limits: Limits, checkStop: () => void) {
    this.store = new Store(storeFile(home, root))
    this.#root = root
    this.#limits = limits
    this.#scanner = new Scanner(root, this.store, limits, checkStop)
    if (this.store.meta('folder')) return
    this.store.setMeta('folder', root)
    this.store.setMeta('cleaned', Date.now())
  }

  adopt(otherStore: string): void {
    this.store.adopt(otherStore)
  }

  scan(hidden: string[]): Found[] {
    return this.#scanner.scan(hidden)
  }

  /** Tells other processes whether this one has commands running. */
  setRunning(isRunning: boolean, time: number): void {
    this.store.setRunning(isRunning, time)
  }

  /** Keeps the state of the last scan for these sessions. */
  checkpoint(sessions: string[]): string {
    const tree = this.#scanner.tree()
    this.store.keep(sessions, [tree], true)
    return tree
  }

  keep(sessions: string[], spans: Span[]): void {
    this.store.keep(sessions, hashesIn(spans))
  }

  /** What a file tool found or wrote. Returns the change to it, if that is not what the last scan saw. */
  save(sessions: string[], relative: string, version: Version, bytes: Uint8Array, isWritten: boolean): Found[] {
    if (bytes.length <= this.#limits.maxFileMb * MB) this.store.keep(sessions, [this.store.put(bytes)])
    if (isWritten) this.store.addWrite(relative, version)
    const before = this.#scanner.note(relative, version)
    return before && before !== version ? [{ path: relative, before, after: version }] : []
  }

  diff({ spans }: ChangedFile): FileDiff {
    return diffSpans(this.store, spans)
  }

  count(files: ChangedFile[]): Pick<FileDiff, 'added' | 'removed'>[] {
    return files.map((file) => this.diff(file)).map(({ added, removed }) => ({ added, removed }))
  }

  #current(relative: string): Version | undefined {
    const file = locate(this.#root, relative)
    if (!file || !entryAt(file)) return undefined
    using folder = new Folder(path.dirname(file))
    return capture(this.store, folder, path.basename(file), this.#limits.maxFileMb * MB)
  }

  plan(session: string, files: ChangedFile[], hidden: string[], hunk?: number): Restoration[] {
    const planFile = ({ path: relative, spans: all, unsure }: ChangedFile): Restoration[] => {
      if (hidden.some((folder) => isInside(folder, path.join(this.#root, relative))))
        return [{ path: relative, state: 'lost' }]
      const spans = hunk === undefined ? all : [hunkSpan(this.store, all, hunk)]
      const before = this.#current(relative)
      const unwound = unwind(this.store, spans, before)
      const after = unwound ? unwound.version : spans[0]!.before
      if (before === after) return []
      const isLost = hashesIn([{ before, after }]).some((hash) => !this.store.has(hash))
      const isUntouched = spans.length === 1 && spans[0]!.after === before
      const state = isLost ? 'lost' : isUntouched ? 'clean' : unwound ? 'merged' : 'conflict'
      const ignored = this.#scanner.ignores.covers(this.#root, relative) || undefined
      return [{ path: relative, before, after, state, unsure, ignored }]
    }
    return this.store.together(() => {
      const plan = files.flatMap(planFile)
      this.keep([session], plan)
      return plan
    })
  }

  #bytesOf(version: Version): Buffer {
    const bytes = this.store.get(hashOf(version))
    if (bytes) return bytes
    throw new BridleError('NOT_KEPT', 'Its contents are not kept.')
  }

  /** Returns those that failed. Removals go first: one may be a link, or a file, where a folder has to be again. */
  apply(changes: Change[]): Restored['failed'] {
    const ordered = changes.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)))
    return ordered.flatMap(({ path: relative, before, after }) => {
      try {
        if (this.#current(relative) !== before) throw new BridleError('FILE_CHANGED', 'It has just changed again.')
        if (before) this.#bytesOf(before)
        if (after) writeEntry(this.#root, relative, after, this.#bytesOf(after))
        else removeEntry(this.#root, relative)
        this.#scanner.note(relative, after)
        this.store.addWrite(relative, after)
        return []
      } catch (error) {
        return { path: relative, reason: describeError(error).message }
      }
    })
  }

  has(hash: string): boolean {
    return this.store.has(hash)
  }

  /** Writes a tree, with `overrides` on top, and returns the paths that it could not. */
  writeOut(tree: string, overrides: [string, Version | undefined][], target: string): string[] {
    return [...new Map([...this.store.tree(tree), ...overrides])].flatMap(([relative, version]) => {
      const bytes = version && this.store.get(hashOf(version))
      if (bytes) writeEntry(target, relative, version, bytes)
      return version && !bytes ? relative : []
    })
  }

  share(from: string, to: string): void {
    this.store.share(from, to)
  }

  forget(session?: string): void {
    const all = this.store.sessions().map((row) => row.session)
    if (!session || all.length === 0 || all.includes(session)) this.store.forget(session ? [session] : all)
  }

  cleanUpIfDue(): void {
    const isDue = Number(this.store.meta('cleaned')) < Date.now() - DAY_MS
    if (isDue || this.store.bytes() > this.#limits.maxStoreMb * MB) this.store.cleanUp(this.#limits)
  }
}
