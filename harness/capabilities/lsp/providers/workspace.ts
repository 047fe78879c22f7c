import { setTimeout } from 'node:timers/promises'
import type { Hover, Location, LocationLink, SymbolInformation } from 'vscode-languageserver-protocol/node'
import type { FileChange, FileSystem } from '#capabilities/fs/fs'
import { encodingOf } from '#capabilities/fs/text/encoding'
import { shownPath } from '#capabilities/fs/tools/common'
import type { Sandbox } from '#capabilities/sandbox/sandbox'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import { userMessage } from '#core/llm/messages'
import type { LspAnswer, LspQuery } from '../lsp.ts'
import type { ServerSpec } from '../servers.ts'
import { Server, uriOf } from './server.ts'
import { fileOf, hoverText, linesOf, newProblems, positionOf, problemHits, symbolHits, type Hit } from './translate.ts'

export interface Candidate {
  spec: ServerSpec
  argv: string[]
  root: string
  /** Stands for the server, its settings and its root. */
  key: string
}

const MAX_FILE_BYTES = 4 * 2 ** 20
const MAX_OPEN_FILES = 30
const MAX_STARTS = 3
const [MAX_HITS, MAX_PROBLEMS] = [100, 15]
const LAST_WAIT_MS = 10_000

async function decode(bytes: Buffer): Promise<string> {
  const encoding = await encodingOf(bytes)
  return encoding.decode(encoding.unitsOf(bytes.subarray(encoding.bomLength)))
}

/** What `work` gives, or nothing once `ms` have passed. It rejects when `signal` aborts. */
async function within<T>(work: Promise<T>, ms: number, signal: AbortSignal): Promise<T | undefined> {
  const over = new AbortController()
  const timer = setTimeout(ms, undefined, { signal: AbortSignal.any([signal, over.signal]) })
  return Promise.race([work, timer]).finally(() => over.abort())
}

/** One agent's servers. Work on them takes turns, because a check shows a server a file's old text for a moment. */
export class Workspace {
  readonly #agent: Agent
  readonly #fs: FileSystem
  readonly #sandbox: Sandbox
  /** The servers whose last start failed, in any workspace. No edit waits for one again. */
  readonly #broken: Set<string>
  readonly #closed = new AbortController()
  readonly #slots = new Map<string, { server?: Server; starts: number; failure?: string }>()
  /** For each file, the edit whose problems have not been worked out, and the text before the first such. */
  readonly #unchecked = new Map<string, { before?: Buffer }>()
  readonly #checked = new Map<string, { text: string; hits: Hit[] }>()
  readonly #late = new Set<Promise<void>>()
  #policy = ''
  #queue: Promise<unknown> = Promise.resolve()

  constructor(agent: Agent, fs: FileSystem, sandbox: Sandbox, broken: Set<string>) {
    this.#broken = broken
    this.#agent = agent
    this.#fs = fs
    this.#sandbox = sandbox
  }

  async query(candidates: Candidate[], query: LspQuery, signal: AbortSignal): Promise<LspAnswer> {
    const text = await this.#read(query.path)
    const work = this.#inTurn(candidates, query.path, (server) => this.#ask(server, query, text))
    const found = await within(work, 2 ** 31 - 1, signal)
    if (typeof found !== 'object') return { hits: [], total: 0, text: found }
    const hits = found.slice(0, MAX_HITS).map((hit) => ({ ...hit, path: shownPath(this.#agent, hit.path) }))
    return { hits, total: found.length }
  }

  /** The problems that an edit brought. If they take over `waitMs`, the agent is sent them when they come. */
  async afterEdit(
    candidates: Candidate[],
    change: FileChange,
    waitMs: number,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    if (change.after.length > MAX_FILE_BYTES) return undefined
    // Only the first of a run of edits waits for a slow server.
    const wait = this.#unchecked.size > 0 ? 0 : waitMs
    const edit = { before: (this.#unchecked.get(change.path) ?? change).before }
    const isLatest = (): boolean => this.#unchecked.get(change.path) === edit
    this.#unchecked.set(change.path, edit)
    const work = this.#inTurn(candidates, change.path, async (server) =>
      isLatest() ? this.#check(server, { ...change, ...edit }) : '',
    )
      .catch(() => '')
      .then((report) => (isLatest() && this.#unchecked.delete(change.path) ? report : ''))
    const report = await within(work, wait, signal)
    if (report !== undefined) return report
    const late: Promise<void> = work.then((text) => {
      this.#late.delete(late)
      const message = userMessage(`[From Bridle, not the person] ${text}`, {
        source: 'lsp',
        label: 'New problems after an edit',
      })
      if (text && this.#agent.busy && !this.#closed.signal.aborted) this.#agent.steer(message)
    })
    this.#late.add(late)
    return undefined
  }

  /** So that an agent does not end its turn on an error that is about to be found. */
  async finishChecks(signal: AbortSignal): Promise<void> {
    if (this.#late.size > 0) await within(Promise.all(this.#late), LAST_WAIT_MS, signal)
  }

  async close(): Promise<void> {
    this.#closed.abort()
    await this.#stopServers()
  }

  async #stopServers(): Promise<void> {
    const servers = [...this.#slots.values()].flatMap(({ server }) => server ?? [])
    this.#slots.clear()
    await Promise.all(servers.map((server) => server.kill()))
  }

  async #check(server: Server, { path: file, before, after }: FileChange): Promise<string> {
    const problems = async (text: string): Promise<{ text: string; hits: Hit[] }> => {
      await server.show(file, text)
      return { text, hits: problemHits(shownPath(this.#agent, file), await server.diagnostics(file)) }
    }
    const [last, oldText] = [this.#checked.get(file), before ? await decode(before) : '']
    const old = last?.text === oldText ? last : oldText ? await problems(oldText) : { text: '', hits: [] }
    const now = await problems(await decode(after))
    this.#checked.set(file, now)
    const fresh = newProblems(old, now)
    const lines = fresh.slice(0, MAX_PROBLEMS).map(({ path, line, text }) => `${path}:${line}: ${text}`)
    if (fresh.length > lines.length) lines.push(`[and ${fresh.length - lines.length} more]`)
    return fresh.length > 0 ? `The language server finds new problems:\n${lines.join('\n')}` : ''
  }

  async #ask(server: Server, { action, path: file, symbol, line }: LspQuery, text: string): Promise<Hit[] | string> {
    await server.show(file, text)
    if (action === 'diagnostics') return problemHits(file, await server.diagnostics(file))
    await server.indexed()
    const textDocument = { uri: uriOf(file) }
    if (action === 'symbols') {
      const [method, params] = symbol
        ? ['workspace/symbol', { query: symbol }]
        : ['textDocument/documentSymbol', { textDocument }]
      const hits = symbolHits(file, (await server.request<SymbolInformation[] | null>(method, params)) ?? [])
      return symbol ? hits : hits.sort((a, b) => a.line - b.line)
    }
    const at = { textDocument, position: positionOf(text, symbol, line), context: { includeDeclaration: true } }
    if (action === 'hover')
      return hoverText(await server.request<Hover | null>('textDocument/hover', at)).slice(0, 8000)
    const places = await server.request<Location | (Location | LocationLink)[] | null>(`textDocument/${action}`, at)
    const hits = [places ?? []].flat().map((place): Hit => {
      const [uri, { start }] = 'uri' in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange]
      return { path: fileOf(uri), line: start.line + 1, text: '' }
    })
    for (const [path, inFile] of Map.groupBy(hits.slice(0, MAX_HITS), (hit) => hit.path)) {
      const lines = linesOf(await this.#read(path).catch(() => ''))
      for (const hit of inFile) hit.text = lines[hit.line - 1]?.trim().slice(0, 200) ?? ''
    }
    return hits
  }

  /** Through the file seam, so that a server cannot have a hidden file quoted by naming it. */
  async #read(file: string): Promise<string> {
    const chunks: Buffer[] = []
    let size = 0
    for await (const chunk of this.#fs.read({ agent: this.#agent }, file)) {
      if ((size += chunk.length) > MAX_FILE_BYTES) throw new BridleError('TOO_LARGE', `${file} is over 4 MB. Use grep.`)
      chunks.push(chunk)
    }
    return decode(Buffer.concat(chunks))
  }

  #inTurn<T>(candidates: Candidate[], file: string, work: (server: Server) => Promise<T>): Promise<T> {
    const turn = this.#queue.then(async () => {
      const server = await this.#server(candidates)
      // A server believes what it was sent, and commands may have changed those files since.
      const others = [...server.documents.keys()].filter((each) => each !== file)
      for (const [index, other] of others.entries()) {
        const isKept = others.length - index < MAX_OPEN_FILES
        await server.show(other, isKept ? await this.#read(other).catch(() => undefined) : undefined)
      }
      return work(server)
    })
    this.#queue = turn.catch(() => {})
    return turn
  }

  /** The first that is running or will start. */
  async #server(candidates: Candidate[]): Promise<Server> {
    const policy = JSON.stringify(this.#sandbox.policy(this.#agent))
    if (policy !== this.#policy) await this.#stopServers()
    this.#policy = policy
    const failures: string[] = []
    for (const { spec, argv, root, key } of candidates) {
      const { signal } = this.#closed
      signal.throwIfAborted()
      const slot = this.#slots.get(key) ?? { starts: 0 }
      this.#slots.set(key, slot)
      if (!slot.failure && !slot.server?.isAlive) {
        try {
          if (++slot.starts > MAX_STARTS) throw new Error(`${spec.name} keeps exiting.`)
          slot.server = new Server(
            spec,
            await this.#sandbox.spawn(this.#agent, { argv, cwd: root, env: spec.env, stdin: true, signal }),
          )
          await slot.server.initialize(root)
          this.#broken.delete(key)
        } catch (error) {
          signal.throwIfAborted()
          this.#broken.add(key)
          slot.failure = describeError(error).message
          void slot.server?.kill()
        }
      }
      if (!slot.failure) return slot.server!
      failures.push(slot.failure)
    }
    throw new BridleError('LANGUAGE_SERVER_FAILED', `${failures.join('\n')}\nUse grep instead.`)
  }
}
