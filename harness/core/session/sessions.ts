import { BridleError } from '../errors.ts'
import type { Context } from '../kernel/plugin.ts'
import { Registry } from '../kernel/registry.ts'
import type { Scope } from '../kernel/scope.ts'
import { CORE_EVENT_TYPES, type EventType, type SessionEvent, type SessionHeader } from './events.ts'
import type { LiveChunk } from './live.ts'
import { endTurn, openWork } from './open-work.ts'
import { Session, type SessionLinks } from './session.ts'
import type { SessionStore } from './store.ts'
import { summary, type SessionSummary } from './summary.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    sessions: Sessions
  }
  interface Events {
    /** Only global plugins hear the `session/` events. */
    'session/event'(session: Session, event: SessionEvent): void
    /** This process has become the writer of a log that has events. A plugin closes what it finds left open. */
    'session/opened'(session: Session): void
    'session/live'(session: Session, chunk: LiveChunk): void
    /** The session was made, or more of it was stored. */
    'session/stored'(summary: SessionSummary): void
    /** A project's sessions have a new folder. A plugin takes along what it keeps by the old one, except for rights. */
    'session/relocated'(from: string, to: string, ids: string[]): void | Promise<void>
    /** The session can still be read. A plugin removes what it keeps for it outside the log; a throw stops the deletion. */
    'session/deleting'(id: string): void | Promise<void>
    /** `attachments` are the hashes that no session names any more. */
    'session/deleted'(ids: string[], attachments: string[]): void | Promise<void>
  }
}

export type NewSession = Omit<SessionHeader, 'id' | 'createdAt'>

function noSession(id: string): never {
  throw new BridleError('NO_SESSION', `There is no session "${id}". See \`bridle sessions list\`.`)
}

/** Makes, opens and forks sessions, and knows which ones this process writes. */
export class Sessions {
  readonly #store: SessionStore
  readonly #scope: Scope
  readonly #links: SessionLinks
  readonly #types = new Registry<{ ignorable: boolean; standing: boolean }>('session event')
  readonly #open = new Map<string, Session>()
  readonly #deleting = new Set<string>()

  constructor(store: SessionStore, scope: Scope) {
    this.#store = store
    this.#scope = scope
    this.#links = {
      isIgnorable: (type) => {
        const known = this.#lookUp(type)
        if (!known)
          throw new BridleError('UNKNOWN_EVENT', `Announce the event type "${type}" with sessions.define first.`)
        return known.ignorable
      },
      store: (session, events) => {
        store.append(session.id, events, session.summary)
        scope.emit('session/stored', session.summary)
      },
      announce: (session, event) => scope.emit('session/event', session, event),
      announceLive: (session, chunk) => scope.emit('session/live', session, chunk),
      release: (id) => {
        this.#open.delete(id)
        store.release(id)
      },
    }
  }

  /**
   * Announces event types, from a global plugin. Mark them `ignorable` only if a session is still right without them:
   * a session with any other unknown type refuses to open. Mark as `standing` the choices that going back in time must
   * not undo, such as taking a right away: a fork gets those from after its cut too.
   */
  define(ctx: Context, types: EventType[], { ignorable = false, standing = false } = {}): (() => Promise<void>)[] {
    return types.map((type) => this.#types.add(ctx, type, { ignorable, standing }))
  }

  /** The session, if this process has it open. */
  get(id: string): Session | undefined {
    return this.#open.get(id)
  }

  header(id: string): SessionHeader {
    return this.#store.header(id) ?? noSession(id)
  }

  /** The summary, after ending the turn of a writer that has died, so that `running` is true. */
  summary(id: string): SessionSummary {
    const held = this.get(id)
    if (held) return held.summary
    const stored = this.#store.summary(id) ?? noSession(id)
    if (stored.status !== 'running') return stored
    try {
      return this.edit(id, (session) => session.summary)
    } catch {
      // Its writer is alive, or it cannot be opened here. Either way it can still be read.
      return stored
    }
  }

  /** The events from seq `from` on, up to but not including `to`, whoever writes the session. */
  read(id: string, from = 0, to = Infinity): SessionEvent[] {
    return this.get(id)?.events.slice(from, to) ?? this.#store.read(id, from, to)
  }

  create(fields: NewSession, events: SessionEvent[] = []): Session {
    const header = { ...fields, id: crypto.randomUUID(), createdAt: Date.now() }
    this.#checkTypes(events)
    const folded = events.reduce(summary.apply, summary.init(header))
    this.#store.create(header, events, folded)
    const session = this.#adopt(header, events)
    this.#scope.emit('session/stored', folded)
    return session
  }

  /** Becomes the session's one writer, and closes what a crash left open. */
  open(id: string): Session {
    const header = this.header(id)
    this.#acquire(id)
    try {
      const session = this.#adopt(header, this.#checkTypes(this.#store.read(id)))
      endTurn(session, { outcome: 'interrupted' })
      return session
    } catch (error) {
      this.#links.release(id)
      throw error
    }
  }

  /** Runs `change` on a session whether or not an agent has it open. */
  edit<T>(id: string, change: (session: Session) => T): T {
    this.#finishClosing(id)
    const held = this.get(id)
    const session = held ?? this.open(id)
    try {
      return change(session)
    } finally {
      if (!held) session.close()
    }
  }

  /**
   * A new session that starts with the first `length` events of another. No call may be open at that point. With no
   * length it has them all, but for a reply whose calls are still running.
   */
  fork(id: string, length = Infinity, changes: Partial<NewSession> = {}): Session {
    const header = this.header(id)
    const all = this.read(id)
    const events = all.slice(0, length)
    const { calls } = events.reduce(openWork.apply, openWork.init(header))
    if (calls.values().some(({ parentId }) => !parentId)) {
      if (length === Infinity)
        return this.fork(
          id,
          events.findLastIndex(({ type }) => type === 'assistant/message'),
          changes,
        )
      throw new BridleError('NOT_A_BOUNDARY', 'A tool call is open at that point. Fork before its step, or after it.')
    }
    const { cwd, preset, worktree } = header
    const session = this.create({ cwd, preset, ...(worktree && { worktree }), ...changes }, events)
    endTurn(session, { outcome: 'forked' })
    session.append('session/forked', { from: id, ...(changes.parentId && { child: true }) })
    for (const { type, data } of all.slice(length)) if (this.#types.get(type)?.standing) session.append(type, data)
    return session
  }

  /** The session and all that descend from it, parents first. */
  tree(id: string): string[] {
    return [this.header(id).id, ...this.#store.list({ parentId: id }).flatMap((child) => this.tree(child.id))]
  }

  /** Erases a session and its descendants, none of which may be open. `agents.delete` closes them first. */
  async delete(id: string): Promise<void> {
    const held: string[] = []
    try {
      for (const each of this.tree(id)) {
        this.#acquire(each)
        this.#deleting.add(each)
        held.push(each)
      }
      for (const each of held) await this.#scope.serial('session/deleting', each)
      await this.#scope.serial('session/deleted', held, this.#store.delete(held))
    } finally {
      for (const each of held) this.#deleting.delete(each)
      for (const each of held) this.#store.release(each)
    }
  }

  /** Moves every session of a project to another folder. None may be open: `agents.relocate` closes them first. */
  async relocate(from: string, to: string): Promise<void> {
    const opened: Session[] = []
    try {
      // All are taken first, so that one that another process has open stops the move before it begins.
      for (const { id } of this.#store.list({ cwd: from })) opened.push(this.open(id))
      for (const session of opened) {
        session.append('session/moved', { from, to })
        session.commit()
        this.#store.move(session.id, to)
      }
    } finally {
      for (const session of opened) session.close()
    }
    const ids = opened.map(({ id }) => id)
    await this.#scope.serial('session/relocated', from, to, ids)
  }

  closeAll(): void {
    for (const session of this.#open.values()) session.close()
  }

  /** A close that met a full disk. */
  #finishClosing(id: string): void {
    const held = this.get(id)
    if (held?.isClosed) held.close()
  }

  #acquire(id: string): void {
    this.#finishClosing(id)
    if (this.#deleting.has(id)) throw new BridleError('SESSION_BUSY', 'This session is being deleted.')
    if (this.#open.has(id) || !this.#store.acquire(id)) {
      throw new BridleError('SESSION_BUSY', 'This session is open in another Bridle. Close it there, or fork it.')
    }
  }

  #lookUp(type: EventType): { ignorable: boolean } | undefined {
    return CORE_EVENT_TYPES.includes(type) ? { ignorable: false } : this.#types.get(type)
  }

  #checkTypes(events: SessionEvent[]): SessionEvent[] {
    const unknown = events.find((event) => !event.ignorable && !this.#lookUp(event.type))
    if (!unknown) return events
    throw new BridleError(
      'UNKNOWN_EVENT',
      `This session has "${unknown.type}" events. Enable the plugin that wrote them.`,
    )
  }

  #adopt(header: SessionHeader, events: SessionEvent[]): Session {
    const session = new Session(header, events, this.#links)
    this.#open.set(session.id, session)
    if (events.length > 0) this.#scope.emit('session/opened', session)
    return session
  }
}
