import path from 'node:path'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import type { FileChange } from '#capabilities/fs/fs'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { entryAt } from '#native-sandbox/paths'
import { fileHistory, type Change, type Version } from '../events.ts'
import type { Found } from './scanner.ts'
import type { Vault } from './vault.ts'
import { hashBytes, modeBits, TICK_MS } from './versions.ts'

/** A time in which something of an agent's could write to the folder. */
interface Activity {
  owners: Agent[]
  callId?: string
  /** It runs beside the person's own work, as a job does, so it proves nothing. */
  background: boolean
  start: number
  end?: number
}

/** A command needs no new scan this soon after the last. A slow scan counts for longer, so that it seldom holds one up. */
const FRESH_MS = 100
const FRESH_SCANS = 4

const idsOf = (agents: Agent[]): string[] => agents.map(({ id }) => id)

/** Orders all that reads or writes one folder's checkpoints, and says whose each change is. */
export class Recorder {
  hidden: string[] = []
  readonly #folder: string
  readonly #vault: Vault
  readonly #activities = new Set<Activity>()
  #queue: Promise<unknown> = Promise.resolve()
  #nextScan?: Promise<void>
  #lastScan?: Promise<void>
  #hasFailed = false
  #scanMs = 0
  #knownAt = 0

  constructor(folder: string, vault: Vault) {
    this.#folder = folder
    this.#vault = vault
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => {})
    return result
  }

  get isFresh(): boolean {
    return Date.now() - this.#knownAt < Math.max(FRESH_MS, FRESH_SCANS * this.#scanMs)
  }

  /** Resolves after a scan that starts from now on. */
  scan(): Promise<void> {
    return (this.#nextScan ??= this.inTurn(async () => {
      // Lets the model's request go out first.
      await nextTurn()
      this.#nextScan = undefined
      const activities = [...this.#activities]
      for (const activity of activities) if (activity.end) this.#activities.delete(activity)
      const start = Date.now()
      try {
        const found = await this.#vault.run(this.#folder, 'scan', this.hidden)
        // The first scan also reads every file, and says nothing of the next.
        this.#scanMs = this.#knownAt && Math.min(Date.now() - start, 2 * this.#scanMs || FRESH_MS)
        this.#knownAt = Date.now()
        this.#hasFailed = false
        await this.#attribute(found, [...new Set([...activities, ...this.#activities])])
      } catch (error) {
        this.#hasFailed = true
        for (const { owners } of activities) this.report(owners, error)
        throw error
      }
    }))
  }

  /** Starts a scan that no one waits for, unless one is under way or the last one failed. */
  scanAhead(): void {
    if (this.#hasFailed) return
    this.#lastScan ??= this.scan()
      .catch(() => {})
      .finally(() => (this.#lastScan = undefined))
  }

  /** Makes sure that the store has the folder as it is, before a command changes it. */
  async catchUp(since: number): Promise<void> {
    await this.#lastScan
    if (this.#knownAt <= since || !this.isFresh) await this.scan()
  }

  async checkpoint(owners: Agent[]): Promise<void> {
    await this.inTurn(async () => {
      const tree = await this.#vault.run(this.#folder, 'checkpoint', idsOf(owners))
      for (const { session } of owners) session.append('files/checkpoint', { tree })
    })
  }

  /** Returns the function that ends it. What it changed is found afterwards, while the model answers. */
  begin(owners: Agent[], callId: string | undefined, background: boolean, start = Date.now()): () => void {
    const activity: Activity = { owners, callId, background, start }
    const tellOthers = (time: number): void => {
      const running = this.#activities.values().filter((each) => !each.background && !each.end && each !== activity)
      if (background || !running.next().done) return
      const isRunning = !activity.end
      nextTurn()
        .then(() => this.#vault.run(this.#folder, 'setRunning', isRunning, time))
        .catch(() => {})
    }
    this.#activities.add(activity)
    tellOthers(start)
    return () => {
      tellOthers((activity.end = Date.now()))
      if (!background) this.#knownAt = activity.end
      this.scan().catch(() => {})
    }
  }

  /** Whether a command or a job of the agent's has run since the last scan. */
  isActive(agent: Agent): boolean {
    return this.#activities.values().some(({ owners }) => owners[0] === agent)
  }

  drop(agent: Agent): void {
    for (const activity of this.#activities) if (activity.owners.includes(agent)) this.#activities.delete(activity)
  }

  report(owners: Agent[], error: unknown): void {
    const { code, message: reason } = describeError(error)
    for (const { session } of code === 'CANCELLED' ? [] : owners) {
      if (!session.project(fileHistory).turns.at(-1)?.unwatched) session.append('files/unwatched', { reason })
    }
  }

  /** The old bytes are stored before the write, and no scan can see the file before it is accounted for. */
  recordWrite(owners: Agent[], change: FileChange, write: () => Promise<void>): Promise<void> {
    const { path: file, before, after, callId } = change
    const relative = path.relative(this.#folder, file).replaceAll(path.sep, '/')
    const report = (error: unknown): void => this.report(owners, error)
    const save = (as: Version, bytes: Buffer): Promise<Found[]> =>
      this.#vault.run(this.#folder, 'save', idsOf(owners), relative, as, bytes, bytes === after)
    function version(bytes: Buffer): Version {
      const stats = entryAt(file)
      return `${stats?.isFile() ? modeBits(stats) : 644}:${hashBytes(bytes)}`
    }
    let written: Version | undefined
    const done = this.inTurn(async () => {
      const old = before && version(before)
      if (old)
        await save(old, before)
          .then((found) => this.#attribute(found, [...this.#activities]))
          .catch(report)
      await write()
      const made = { path: relative, before: old, after: (written = version(after)) }
      for (const { session } of owners) session.append('files/changed', { by: 'tool', callId, changes: [made] })
    })
    // Saving may start the worker, which holds this thread for milliseconds, so the model's request leaves first.
    this.inTurn(async () => written && sleep(2, written).then((as) => save(as, after))).catch(report)
    return done
  }

  async #attribute(found: Found[], activities: Activity[]): Promise<void> {
    const batches = new Map<Agent, { callIds: Set<string | undefined>; changes: Change[] }>()
    for (const { time, ...change } of found) {
      const during = activities.filter(
        ({ start, end = Infinity }) => time === undefined || (time >= start - TICK_MS && time <= end + TICK_MS),
      )
      const commands = during.filter(({ background }) => !background)
      const suspects = commands.length > 0 ? commands : during
      for (const agent of new Set(suspects.flatMap(({ owners }) => owners))) {
        const own = suspects.filter(({ owners }) => owners.includes(agent))
        const batch = batches.get(agent) ?? batches.set(agent, { callIds: new Set(), changes: [] }).get(agent)!
        batch.changes.push(commands.length > 0 && own.length === suspects.length ? change : { ...change, unsure: true })
        for (const { callId } of own) batch.callIds.add(callId)
      }
    }
    for (const [agent, { callIds, changes }] of batches) {
      await this.#vault.run(this.#folder, 'keep', [agent.id], changes)
      const [callId] = callIds.size === 1 ? callIds : []
      agent.session.append('files/changed', { by: 'command', callId, changes })
    }
  }
}
