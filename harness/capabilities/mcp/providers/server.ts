import { isDeepStrictEqual } from 'node:util'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import type { ContentBlock } from '#core/llm/messages'
import type { Catalogue, McpServer, Place } from '../mcp.ts'
import { STATE_LABELS, type ServerStatus } from '../status.ts'
import type { Ask } from './catalogue.ts'
import { expand, type Entry } from './config.ts'
import type { Account, Connection } from './connection.ts'

export { literalEntries, readEntries } from './config.ts'

const START_SECONDS = 60
const CALL_SECONDS = 600
const PING_MS = 3000
/** How long after a failed start a new turn tries again. It does not wait for that. */
const RETRY_MS = 60_000
const NOTHING = { tools: [], prompts: new Map(), hasResources: false, warnings: [] }

/** The protocol's library takes a tenth of a second to load. */
const library = (): Promise<typeof import('./connection.ts')> => import('./connection.ts')

/** The life of one configured server in one folder. */
export class Server implements McpServer {
  readonly name: string
  readonly prefix: string
  readonly isFromProject: boolean
  catalogue: Catalogue & { warnings: string[] } = NOTHING
  readonly #ctx: Context
  readonly #entry: Entry
  readonly #place: Place & { graceSeconds: number }
  #now: Pick<ServerStatus, 'state' | 'error' | 'log'>
  #mayRun: boolean
  #unset: string[] = []
  #account?: Account
  #signIn?: { cancel: AbortController; url?: string }
  #connection?: Connection
  /** The latest start. One that it superseded changes nothing when it ends. */
  #start?: { time: number; done?: Promise<void> }
  #grace?: Promise<unknown>

  constructor(ctx: Context, entry: Entry, place: Place & { graceSeconds: number }) {
    const { name, isFromProject, isTrusted, config, problem } = entry
    const isUntrusted = isFromProject && !isTrusted
    this.name = name
    this.prefix = entry.prefix
    this.isFromProject = isFromProject
    this.#ctx = ctx
    this.#entry = entry
    this.#place = place
    const isOff = config?.disabled || config?.enabled === false
    this.#now = { state: isUntrusted ? 'untrusted' : problem ? 'failed' : isOff ? 'off' : 'stopped', error: problem }
    this.#mayRun = this.#now.state === 'stopped'
  }

  isFor(entry: Entry): boolean {
    return isDeepStrictEqual(entry, this.#entry)
  }

  status(): ServerStatus {
    const { name, file, config } = this.#entry
    const { tools, prompts, warnings } = this.catalogue
    return {
      ...this.#now,
      name,
      file,
      target: config?.url ?? [config?.command, ...(config?.args ?? [])].join(' '),
      warnings: [...this.#unset.map((variable) => `The variable ${variable} is not set.`), ...warnings],
      tools: tools.map((tool) => tool.name),
      prompts: prompts.size,
      isSignedIn: this.#account?.isSignedIn ?? false,
      signInUrl: this.#signIn?.url,
    }
  }

  async warmUp(): Promise<void> {
    const { state } = this.#now
    if (state === 'stopped') {
      const late = new Promise((resolve) => setTimeout(resolve, this.#place.graceSeconds * 1000).unref())
      this.#grace = Promise.race([this.restart(), late])
    } else if ((state === 'failed' || state === 'signed-out') && Date.now() - (this.#start?.time ?? 0) > RETRY_MS) {
      void this.restart()
    }
    await this.#grace
  }

  async restart(): Promise<void> {
    if (!this.#mayRun) return
    const start: { time: number; done?: Promise<void> } = (this.#start = { time: Date.now() })
    const closed = this.#drop({ state: 'starting' })
    await (start.done = this.#connect(closed, () => this.#start === start))
  }

  async dispose(): Promise<void> {
    this.#mayRun = false
    this.#start = undefined
    this.#signIn?.cancel.abort()
    this.catalogue = NOTHING
    await this.#drop({ state: 'off' })
  }

  async signIn(): Promise<{ url: string; done: Promise<void> }> {
    if (!this.#account) await this.restart()
    if (!this.#account) throw this.#error(this.#now.error ?? 'It has no sign-in.')
    this.#signIn?.cancel.abort()
    const attempt: { cancel: AbortController; url?: string } = (this.#signIn = { cancel: new AbortController() })
    const { url, done } = await this.#account.signIn(attempt.cancel.signal)
    attempt.url = url
    this.#ctx.emit('mcp/changed')
    const finish = async (error?: unknown): Promise<void> => {
      attempt.url = undefined
      if (attempt.cancel.signal.aborted) return
      await (error
        ? this.#drop({ state: 'signed-out', error: `The sign-in failed. ${describeError(error).message}` })
        : this.restart())
    }
    return { url, done: done.then(finish, finish) }
  }

  async signOut(): Promise<void> {
    if (!this.#account) await this.restart()
    await this.#account?.forget()
    await this.restart()
  }

  async resource(uri: string | undefined, signal: AbortSignal): Promise<ContentBlock[]> {
    return (await library()).readResource(this.#ask, this.#ctx.attachments, uri, signal)
  }

  async prompt(name: string, values: Record<string, string>): Promise<ContentBlock[]> {
    const { messages } = await this.#ask((client) => client.getPrompt({ name, arguments: values }))
    return (await library()).blocksOf(
      this.#ctx.attachments,
      messages.map(({ content }) => content),
    )
  }

  #error(message: string): BridleError {
    return new BridleError('MCP_FAILED', `MCP server ${this.name}: ${message}`)
  }

  async #drop(now: Pick<ServerStatus, 'state' | 'error'>): Promise<void> {
    const connection = this.#connection
    this.#connection = undefined
    this.#now = { ...now, log: (now.error && connection?.stdio?.log.trim()) || undefined }
    this.#ctx.emit('mcp/changed')
    await connection?.close().catch(() => {})
  }

  async #connect(closed: Promise<void>, isCurrent: () => boolean, negotiates = false): Promise<void> {
    const { cwd, project = cwd } = this.#place
    let connection: Connection | undefined
    try {
      const { subprocess, credentials, attachments } = this.#ctx
      const [{ Account, Connection, readCatalogue }, env] = await Promise.all([
        library(),
        subprocess.environment(),
        closed,
      ])
      if (!isCurrent()) return
      const { config, unset } = expand(this.#entry, { ...env, CLAUDE_PROJECT_DIR: project, workspaceFolder: cwd })
      this.#unset = unset
      const hasKey = Object.keys(config.headers).some((header) => header.toLowerCase() === 'authorization')
      if (config.url && !hasKey) this.#account ??= new Account(credentials, config)
      const timeout = (config.startup_timeout_sec ?? START_SECONDS) * 1000
      const list = async (): Promise<void> => {
        const catalogue = await readCatalogue(connection!.client, {
          entry: this.#entry,
          ask: this.#ask,
          attachments,
          timeout,
        })
        if (this.#connection !== connection) return
        this.catalogue = catalogue
        this.#now = { state: 'connected' }
        this.#ctx.emit('mcp/changed')
      }
      this.#connection = connection = new Connection({
        ctx: this.#ctx,
        config,
        cwd,
        project,
        isTrusted: this.#entry.isTrusted,
        negotiates,
        env,
        account: this.#account,
        onListChanged: () => void list().catch(() => {}),
        onClose: () => {
          if (this.#connection !== connection || this.#now.state !== 'connected') return
          void this.#drop({ state: 'failed', error: connection!.stdio?.ending ?? 'The connection closed.' })
        },
      })
      await connection.open(timeout)
      await list()
    } catch (error) {
      const trouble = connection?.explain(error)
      // Asking first would end or stall older servers, so the newer handshake is for those that refuse the old one.
      if (isCurrent() && trouble?.kind === 'too-new' && !negotiates) {
        return this.#connect(this.#drop({ state: 'starting' }), isCurrent, true)
      }
      const state = trouble?.kind === 'signed-out' ? 'signed-out' : 'failed'
      if (isCurrent()) void this.#drop({ state, error: (trouble ?? describeError(error)).message })
    }
  }

  async #ready(signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted()
    if (this.#now.state === 'failed' || this.#now.state === 'signed-out') void this.restart()
    if (this.#now.state === 'starting') {
      const stopped = new Promise((resolve) => signal?.addEventListener('abort', resolve))
      await Promise.race([this.#start?.done, stopped])
      signal?.throwIfAborted()
    }
    if (this.#now.state === 'connected') return this.#connection!
    throw this.#error(this.#now.error ?? STATE_LABELS[this.#now.state])
  }

  /** A request is sent again only if the server has said that it did not act on it. */
  readonly #ask: Ask = async (work, signal) => {
    const { timeout: milliseconds = 0, tool_timeout_sec: seconds = CALL_SECONDS } = this.#entry.config!
    // Some clients count `timeout` in seconds, and no one means less than one.
    const timeout = Math.min(milliseconds >= 1000 ? milliseconds : (milliseconds || seconds) * 1000, 2 ** 31 - 1)
    for (let isFirst = true; ; isFirst = false) {
      const connection = await this.#ready(signal)
      try {
        return await work(connection.client, { signal, timeout, resetTimeoutOnProgress: true })
      } catch (error) {
        signal?.throwIfAborted()
        const { kind, message } = connection.explain(error)
        const isAlive =
          !kind || (kind === 'silent' && (await connection.client.ping({ timeout: PING_MS }).catch(() => false)))
        if (!isAlive && this.#connection === connection) {
          void this.#drop({ state: kind === 'signed-out' ? kind : 'failed', error: message })
        }
        if (kind === 'unknown-session' && isFirst) continue
        throw this.#error(
          kind === 'silent' || kind === 'lost' ? `${message} The call may have had an effect.` : message,
        )
      }
    }
  }
}
