import { existsSync } from 'node:fs'
import path from 'node:path'
import { knownSecrets } from '#capabilities/secrets/known'
import { secretMask, type Mask } from '#capabilities/secrets/mask'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { consentKey, fileOf, MAX_ITEM_BYTES, parseRule, parseToolsOff, readText, tidy, type Learned } from '../files.ts'
import type { Learner } from '../learn.ts'
import { sessionsAmong, type Breathe } from '../miners/miner.ts'
import { addCharts, noCharts } from '../mining/charts.ts'
import { ruleMark, type Digest } from '../mining/digest.ts'
import { areAlike, markOf } from '../mining/marks.ts'
import type { Accepted, Insights, Item, Pattern } from '../results.ts'
import { breather, Digests } from './digests.ts'
import { check, evidenceOf, MINERS, sightingsOf, type Signature } from './evidence.ts'
import { readLedger, writeLedger, writeText, type Entry } from './ledger.ts'
import { polish } from './polish.ts'

const NAME_WORDS = 4
/** Older sessions tell of another project, and among too many, anything happens three times. */
const MINED_SESSIONS = 2000

type Found = Item & Signature

const isSame = (one: Signature, other: Signature): boolean =>
  one.pattern === other.pattern && areAlike(one.marks, other.marks)
const dismissalKey = (project: string): string => `learn-dismissed:${markOf(project)}:`

function idOf(name: string, { pattern, marks }: Signature): string {
  const words = name
    .toLowerCase()
    .replaceAll("'", '')
    .match(/[a-z\d]{1,12}/g) ?? [pattern]
  return [...words.slice(0, NAME_WORDS), markOf(pattern + String(marks.toSorted())).slice(0, 5)].join('-')
}

function unknown(id: string): never {
  throw new BridleError('NO_PROPOSAL', `There is no "${id}" in this project any more. See \`bridle learn\`.`)
}

export class LogLearner implements Learner {
  readonly digests: Digests
  readonly #ctx: Context
  readonly #reread: (project: string) => Learned

  constructor(ctx: Context, database: string, reread: (project: string) => Learned) {
    this.digests = new Digests(database, ctx.store)
    this.#ctx = ctx
    this.#reread = reread
  }

  async insights(project: string): Promise<Insights> {
    const { approvals, state, store } = this.#ctx
    const breathe = breather()
    const { sessions, found } = await this.#mine(project, breathe)
    const mined = sessions.slice(-MINED_SESSIONS)
    const among = sessionsAmong(mined)
    const ledger = readLedger(project)
    const { rules, problems } = this.#reread(project)
    const allowed = [
      ...rules,
      ...approvals.rules().flatMap((kept) => (kept.project === project && !kept.sessionId ? kept.rule : [])),
    ]
    const settled: Signature[] = [
      ...ledger,
      ...allowed.map((rule): Signature => ({ pattern: 'approval', marks: [ruleMark(rule)] })),
    ]
    const dismissals = state.entries(dismissalKey(project)).map(([, signature]) => signature as Signature)

    const insights: Insights = {
      sessions: sessionsAmong(sessions),
      proposals: [],
      dismissed: [],
      accepted: [],
      charts: noCharts(),
      problems,
    }
    for (const each of found.filter((one) => !settled.some((other) => isSame(one, other)))) {
      const { marks: _, ...item } = each
      const evidence = evidenceOf(await sightingsOf(each, mined, breathe), among, store)
      insights[dismissals.some((other) => isSame(each, other)) ? 'dismissed' : 'proposals'].push({ ...item, evidence })
    }
    const rank = (pattern: Pattern): number => Object.keys(MINERS).indexOf(pattern)
    insights.proposals.sort((a, b) => rank(a.pattern) - rank(b.pattern) || b.evidence.tokens - a.evidence.tokens)
    for (const entry of ledger) insights.accepted.push(await this.#checked(project, entry, sessions, breathe))
    for (const { charts } of sessions) {
      addCharts(insights.charts, charts)
      await breathe()
    }
    return insights
  }

  async accept(project: string, id: string, given: string): Promise<void> {
    const kept = readLedger(project).find((entry) => entry.id === id)
    const { kind, pattern, title, marks } = kept ?? (await this.#find(project, id))
    const [file, text] = [fileOf(kind, id), tidy(given)]
    if (!text || Buffer.byteLength(text) >= MAX_ITEM_BYTES) {
      throw new BridleError('BAD_TEXT', `The text must not be empty, and must be under ${MAX_ITEM_BYTES / 1000} KB.`)
    }
    if ((await this.#mask())(text) !== text) {
      throw new BridleError('BAD_TEXT', 'The text holds a secret, and this file is meant to be committed. Take it out.')
    }
    // This also throws for a file that was too large to be shown.
    if (existsSync(path.join(project, file)) && readText(project, file) !== text && !kept) {
      throw new BridleError('FILE_EXISTS', `${file} already exists, with other text. Move it away first.`)
    }
    if (kind === 'rule') parseRule(text, file)
    if (kind === 'tool-off') parseToolsOff(text, file)
    await this.#write(
      project,
      { id, kind, pattern, title, accepted: kept?.accepted ?? new Date().toISOString(), marks },
      text,
    )
    this.#setDismissed(project, { pattern, marks }, false)
  }

  async dismiss(project: string, id: string): Promise<void> {
    this.#setDismissed(project, await this.#find(project, id), true)
  }

  async restore(project: string, id: string): Promise<void> {
    this.#setDismissed(project, await this.#find(project, id), false)
  }

  async remove(project: string, id: string): Promise<void> {
    const entry = readLedger(project).find((each) => each.id === id) ?? unknown(id)
    await this.#write(project, entry, undefined)
    this.#setDismissed(project, entry, true)
  }

  polish(text: string): Promise<string> {
    return polish(this.#ctx.llm, tidy(text))
  }

  async #mask(): Promise<Mask> {
    return secretMask(await knownSecrets(this.#ctx))
  }

  async #mine(project: string, breathe: Breathe): Promise<{ sessions: Digest[]; found: Found[] }> {
    const mask = await this.#mask()
    const sessions = await this.digests.of(project, { mask, dialect: this.#ctx.shell.dialect }, breathe)
    const found: Found[] = []
    for (const [pattern, miner] of Object.entries(MINERS) as [Pattern, (typeof MINERS)[Pattern]][]) {
      for await (const { kind, title, name, marks, text: textFor } of miner.find(
        sessions.slice(-MINED_SESSIONS),
        breathe,
      )) {
        const id = idOf(name, { pattern, marks })
        const text = tidy(textFor(id))
        // Bridle may have come to know a secret since a session was read.
        if (mask(text) === text) found.push({ id, kind, pattern, title, marks, file: fileOf(kind, id), text })
      }
    }
    return { sessions, found }
  }

  async #find(project: string, id: string): Promise<Found> {
    return (await this.#mine(project, breather())).found.find((each) => each.id === id) ?? unknown(id)
  }

  async #checked(project: string, entry: Entry, sessions: Digest[], breathe: Breathe): Promise<Accepted> {
    const { id, kind, pattern, title } = entry
    const [file, acceptedAt] = [fileOf(kind, id), Date.parse(entry.accepted)]
    const outcome = check(await sightingsOf(entry, sessions, breathe), sessions, acceptedAt)
    return { id, kind, pattern, title, file, text: textOrProblem(project, file), acceptedAt, ...outcome }
  }

  #setDismissed(project: string, { pattern, marks }: Signature, isDismissed: boolean): void {
    const { state } = this.#ctx
    const prefix = dismissalKey(project)
    if (isDismissed) return state.set(prefix + markOf(pattern + String(marks)), { pattern, marks })
    for (const [key, other] of state.entries(prefix)) {
      if (isSame({ pattern, marks }, other as Signature)) state.set(prefix + key, undefined)
    }
  }

  /** With no text, removes the item. */
  async #write(project: string, entry: Entry, text: string | undefined): Promise<void> {
    const { sandbox, state, trust } = this.#ctx
    const file = fileOf(entry.kind, entry.id)
    const isRule = entry.kind === 'rule'
    await sandbox.changing(path.join(project, '.bridle'), async () => {
      const others = readLedger(project).filter(({ id }) => id !== entry.id)
      const wasTrusted = isRule && trust.status(project).state === 'trusted'
      if (isRule) state.set(consentKey(project, textOrProblem(project, file)), undefined)
      writeText(project, file, text)
      writeLedger(project, text ? [...others, entry] : others)
      if (isRule && text) state.set(consentKey(project, text), true)
      // The person has seen this change, so it does not cost the project its trust.
      if (wasTrusted) trust.grant(project, trust.status(project).digest)
    })
    this.#reread(project)
  }
}

function textOrProblem(project: string, file: string): string {
  try {
    return readText(project, file)
  } catch (error) {
    return describeError(error).message
  }
}
