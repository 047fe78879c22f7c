import { Lane } from '#api/replay'
import { call } from '../../app/connection.ts'
import type { SessionLog } from '../../app/session-log.ts'
import { logOf, watchLog } from '../../app/state/logs.ts'
import { noteSummaries } from '../../app/state/sessions.ts'
import { t } from '../../language/translate.ts'

export interface Member {
  log: SessionLog
  name: string
  depth: number
  /** The seq at which its own work begins. */
  first: number
  /** How many of its events have been searched for children. */
  scanned: number
  children: Member[]
}

const flatten = (member: Member): Member[] => [member, ...member.children.flatMap(flatten)]

/** Keeps the logs of an agent and of all its descendants loaded. */
export class Family {
  readonly #root: Member
  readonly #known = new Set<string>()
  readonly #onChange: () => void
  #stops?: (() => void)[]

  constructor(log: SessionLog, onChange: () => void) {
    this.#root = { log, name: t('Agent'), depth: 0, first: 0, scanned: 0, children: [] }
    this.#onChange = onChange
  }

  /** Those whose logs have come, parents first. */
  get members(): Member[] {
    return flatten(this.#root).filter(({ log }) => log.store.getState().loaded)
  }

  lanes(): Lane[] {
    return this.members.map(({ log, first }) => new Lane(log.header.id, log.events, first))
  }

  /** Returns the function that lets go of the logs. */
  watch(): () => void {
    const stops: (() => void)[] = (this.#stops = [])
    for (const member of flatten(this.#root)) this.#follow(member)
    return () => {
      this.#stops = undefined
      for (const stop of stops) stop()
    }
  }

  #follow(member: Member): void {
    if (!this.#stops) return
    // An idle log may have been dropped since it was last watched.
    const { header } = member.log
    if (logOf(header) !== member.log) Object.assign(member, { log: logOf(header), scanned: 0 })
    const { store } = member.log
    const onState = store.subscribe((now, before) => now.length !== before.length && this.#scan(member))
    this.#stops.push(watchLog(header), onState)
    this.#scan(member)
  }

  #scan(member: Member): void {
    const { events, store } = member.log
    const started = new Map<string, string>()
    for (const { length } = store.getState(); member.scanned < length; member.scanned++) {
      const { seq, type, data } = events[member.scanned]!
      if (type === 'subagent/started') started.set(data.id, data.name)
      if (type !== 'session/forked' || !data.child || member === this.#root) continue
      member.first = seq
      started.clear()
    }
    for (const [id, name] of started) if (!this.#known.has(id)) void this.#adopt(member, id, name)
    this.#onChange()
  }

  async #adopt(parent: Member, id: string, name: string): Promise<void> {
    this.#known.add(id)
    // A fork still names the subagents of its original, which may have been deleted since.
    const found = await call('sessions.get', { id }).catch(() => undefined)
    if (!found) return
    noteSummaries([found])
    const child = { log: logOf(found), name, depth: parent.depth + 1, first: 0, scanned: 0, children: [] }
    parent.children.push(child)
    this.#follow(child)
  }
}
