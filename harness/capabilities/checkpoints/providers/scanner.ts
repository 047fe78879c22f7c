import fs from 'node:fs'
import path from 'node:path'
import { Folder } from '#capabilities/fs/folder'
import { BridleError } from '#core/errors'
import { entryAt } from '#native-sandbox/paths'
import type { Change, Version } from '../events.ts'
import type { Limits } from '../results.ts'
import { capture, isKept, locate } from './disk.ts'
import { Ignores, isIgnored, type Rules } from './ignores.ts'
import { allowForOthers } from './neighbours.ts'
import type { Store } from './store.ts'
import { hashOf, MB, modeBits, TICK_MS } from './versions.ts'

export interface Found extends Change {
  /** When it was made, if the file's own time fits between the two scans. */
  time?: number
}

interface Known {
  stamp: string
  version: Version
  /** The last walk that came across it. */
  round?: number
}

interface Listing {
  stamp: string
  rules: Rules
  hasRules: boolean
  folders: string[]
  files: string[]
  ignored: Set<string>
}

type Times = Pick<fs.Stats, 'ino' | 'size' | 'ctimeMs' | 'birthtimeMs'>

interface Suspect {
  relative: string
  stats: fs.Stats
  /** It was there before, but ignored, so it is not new. */
  revealed: boolean
}

/** File times are coarse, to two seconds at worst, so a second change this soon may leave the stamp as it was. */
const SETTLING_MS = 2000

/** A first scan that has fewer files to read is over before git would have answered. */
const BORROW_FROM_FILES = 1000

const BATCH_FILES = 2000
const BATCH_BYTES = 32 * MB

const stampOf = ({ ino, size, ctimeMs }: Times): string => `${ino % 1e9} ${size} ${Math.floor(ctimeMs)}`

/** Each is one transaction, which other processes have to wait for. */
function* batchesOf(suspects: Suspect[]): Generator<Suspect[]> {
  for (let [from, to] = [0, 0]; from < suspects.length; from = to) {
    const end = Math.min(suspects.length, from + BATCH_FILES)
    for (let bytes = 0; to < end && bytes < BATCH_BYTES;) bytes += suspects[to++]!.stats.size
    yield suspects.slice(from, to)
  }
}

function hold(folder: string): Folder | undefined {
  try {
    return new Folder(folder)
  } catch {
    return undefined // It went during the scan, and the next one will say so.
  }
}

/** Finds what changed in a project by file times, and stores it. It follows no link. */
export class Scanner {
  readonly ignores = new Ignores()
  readonly #root: string
  readonly #store: Store
  readonly #limits: Limits
  readonly #checkStop: () => void
  readonly #listings = new Map<string, Listing>()
  #files?: Map<string, Known>
  #round = 0
  #lastStart = 0
  #collected: unknown
  #tree?: string

  constructor(root: string, store: Store, limits: Limits, checkStop: () => void) {
    this.#root = root
    this.#store = store
    this.#limits = limits
    this.#checkStop = checkStop
  }

  /** Takes in a change that is already accounted for, and returns the version that it replaces. */
  note(relative: string, version: Version | undefined, stamp = ''): Version | undefined {
    const known = this.#files?.get(relative)?.version
    if (known !== version) this.#tree = undefined
    if (version) this.#files?.set(relative, { stamp, version, round: this.#round })
    else this.#files?.delete(relative)
    this.#store.setFile(relative, stamp, version)
    return known
  }

  /** The hash of the project as the last scan left it. */
  tree(): string {
    return (this.#tree ??= this.#store.putTree(this.#files!.entries().map(([name, { version }]) => [name, version])))
  }

  scan(hidden: string[]): Found[] {
    const since = this.#lastStart
    try {
      return allowForOthers(this.#compare(hidden), this.#store.othersSince(since))
    } catch (error) {
      // Its last writes were rolled back, so what it remembers is no longer all in the store.
      this.#files = this.#tree = undefined
      throw error
    }
  }

  #compare(hidden: string[]): Found[] {
    const start = Date.now()
    const files = (this.#files ??= new Map<string, Known>(
      this.#store.files().map(([at, stamp, version]) => [at, { stamp, version }]),
    ))
    const collected = this.#store.meta('collected')
    if (collected !== this.#collected) {
      // A clean-up, in any process, may have erased contents that only this scanner still counted on.
      for (const file of files.values()) if (!this.#store.has(hashOf(file.version))) file.stamp = ''
      ;[this.#collected, this.#tree] = [collected, undefined]
    }
    let suspects = this.#walk(new Set(hidden), start)
    if (suspects.length - files.size >= BORROW_FROM_FILES && files.size < BORROW_FROM_FILES && !this.#lastStart)
      suspects = this.#borrow(suspects)
    const found: Found[] = []
    const gone = Array.from(files.entries().filter(([, { round }]) => round !== this.#round))
    if (gone.length > 0) {
      this.#store.together(() => {
        for (const [relative, { version }] of gone) {
          const file = locate(this.#root, relative)
          if (!file || !isKept(entryAt(file))) found.push({ path: relative, before: version })
          this.note(relative, undefined)
        }
      })
    }
    const moved = new Set(found.map(({ before }) => hashOf(before!)))
    for (const batch of batchesOf(suspects)) {
      this.#store.together(() => {
        for (const [parent, inside] of Map.groupBy(batch, ({ relative }) => path.posix.dirname(relative))) {
          using folder = hold(path.join(this.#root, parent))
          if (folder) found.push(...inside.flatMap((suspect) => this.#read(folder, suspect, start, moved) ?? []))
        }
      })
    }
    this.#lastStart = start
    return found
  }

  /** Takes git's word for the files that it has, and returns the others. */
  #borrow(suspects: Suspect[]): Suspect[] {
    const wanted = suspects.filter(
      ({ relative, stats }) => !this.#files!.has(relative) && stats.size <= this.#limits.maxFileMb * MB,
    )
    return this.#store.together(() => {
      const blobs = this.#store.borrow(this.#root, new Map(wanted.map(({ relative, stats }) => [relative, stats])))
      for (const { relative, stats } of wanted) {
        const blob = blobs.get(relative)
        if (blob) this.note(relative, `${modeBits(stats)}:${blob.hash}`, stampOf(stats))
      }
      return suspects.filter(({ relative }) => !blobs.has(relative))
    })
  }

  #read(folder: Folder, { relative, stats, revealed }: Suspect, start: number, moved: Set<string>): Found | undefined {
    this.#checkStop()
    const after = capture(this.#store, folder, path.posix.basename(relative), this.#limits.maxFileMb * MB)
    const before = this.note(relative, after, stats.ctimeMs < start - SETTLING_MS ? stampOf(stats) : '')
    if (before === after || (revealed && !before)) return undefined
    const since = this.#lastStart - TICK_MS
    // Moved in from outside or from an ignored path: removing it would not put it back there.
    const isStranger = !before && stats.birthtimeMs > 0 && stats.birthtimeMs < since && !moved.has(hashOf(after!))
    const time = stats.ctimeMs >= since && stats.ctimeMs <= Date.now() + 1 ? stats.ctimeMs : undefined
    return { path: relative, before, after, time, ...(isStranger && { unsure: true }) }
  }

  #list(folder: string, outer: Rules, start: number): Listing | undefined {
    const stats = entryAt(folder)
    if (!stats?.isDirectory()) return undefined
    const known = this.#listings.get(folder)
    const isSame = known?.stamp === stampOf(stats)
    const rules = isSame && !known.hasRules ? outer : this.ignores.inside(folder, outer)
    if (isSame && known.rules === rules) return known
    const stamp = stats.ctimeMs < start - SETTLING_MS ? stampOf(stats) : ''
    const listing: Listing = { stamp, rules, hasRules: false, folders: [], files: [], ignored: new Set() }
    let entries: fs.Dirent[]
    try {
      entries = fs.readdirSync(folder, { withFileTypes: true })
    } catch {
      return undefined // Closed to this user, and so to its commands.
    }
    for (const entry of entries) {
      const { name } = entry
      if (name === '.gitignore') listing.hasRules = true
      if (name.toLowerCase() === '.git') continue
      if (isIgnored(rules, folder + path.sep + name, entry.isDirectory())) listing.ignored.add(name)
      else listing[entry.isDirectory() ? 'folders' : 'files'].push(name)
    }
    return listing
  }

  /** Marks the files that are there, and returns those whose stamps differ. It reads none, so limits cost little. */
  #walk(hidden: Set<string>, start: number): Suspect[] {
    const { maxFiles, maxFileMb, maxProjectMb } = this.#limits
    const suspects: Suspect[] = []
    const round = ++this.#round
    let [count, bytes] = [0, 0]
    const visit = (folder: string, prefix: string, outer: Rules, revealed: boolean): void => {
      this.#checkStop()
      const wasIgnored = this.#listings.get(folder)?.ignored
      const listing = hidden.has(folder) ? undefined : this.#list(folder, outer, start)
      if (!listing) return
      this.#listings.set(folder, listing)
      const isRevealed = (name: string): boolean => revealed || (wasIgnored?.has(name) ?? false)
      for (const name of listing.files) {
        const file = folder + path.sep + name
        const stats = hidden.size > 0 && hidden.has(file) ? undefined : entryAt(file)
        if (!isKept(stats)) continue
        count++
        if (stats.size <= maxFileMb * MB) bytes += stats.size
        const known = this.#files!.get(prefix + name)
        if (known) known.round = round
        if (known?.stamp !== stampOf(stats))
          suspects.push({ relative: prefix + name, stats, revealed: isRevealed(name) })
      }
      if (count > maxFiles || bytes > maxProjectMb * MB) {
        const excess = count > maxFiles ? `${maxFiles} files` : `${maxProjectMb} MB`
        throw new BridleError('PROJECT_TOO_LARGE', `The project has over ${excess} that are not ignored.`)
      }
      for (const name of listing.folders)
        visit(folder + path.sep + name, `${prefix}${name}/`, listing.rules, isRevealed(name))
    }
    visit(this.#root, '', this.ignores.around(this.#root), false)
    return suspects
  }
}
