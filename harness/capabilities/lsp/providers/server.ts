import { EventEmitter, once } from 'node:events'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type ClientCapabilities,
  type ConfigurationParams,
  type Diagnostic,
  type InitializeResult,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type ServerCapabilities,
} from 'vscode-languageserver-protocol/node'
import type { OwnedProcess } from '#capabilities/subprocess/subprocess'
import { BridleError, describeError } from '#core/errors'
import type { ServerSpec } from '../servers.ts'
import { fileOf, fromTsserver, languageOf, type TsserverAnswer } from './translate.ts'

const ANSWER_SECONDS = 60
/** A server that pushes diagnostics may send them in parts, and need send none if nothing changed. */
const [QUIET_MS, PUSH_MS] = [150, 3000]
const INDEXING_MS = 20_000
const TSSERVER = 'typescript.tsserverRequest'

const CAPABILITIES: ClientCapabilities = {
  window: { workDoneProgress: true },
  workspace: { configuration: true, workspaceFolders: true, symbol: {} },
  textDocument: {
    synchronization: { didSave: true },
    hover: { contentFormat: ['markdown', 'plaintext'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: {},
  },
}

interface Document {
  text: string
  version: number
  /** The last that the server pushed, and whether they came after the last change. */
  pushed: Diagnostic[]
  isFresh: boolean
}

export const uriOf = (file: string): string => pathToFileURL(file).href

/** One running language server. */
export class Server {
  /** The files that it has been sent, the least recently used first. */
  readonly documents = new Map<string, Document>()
  isAlive = true
  readonly #spec: ServerSpec
  readonly #process: OwnedProcess
  readonly #connection: MessageConnection
  readonly #events = new EventEmitter()
  readonly #working = new Set<unknown>()
  #capabilities: ServerCapabilities = {}
  #stderr = ''

  constructor(spec: ServerSpec, process: OwnedProcess) {
    this.#spec = spec
    this.#process = process
    process.stderr.setEncoding('utf8').on('data', (text: string) => (this.#stderr = (this.#stderr + text).slice(-500)))
    const connection = createMessageConnection(
      new StreamMessageReader(process.stdout),
      new StreamMessageWriter(process.stdin!),
    )
    this.#connection = connection
    void process.exited.then(() => {
      this.isAlive = false
      connection.dispose()
    })
    const setting = (section = ''): unknown =>
      section
        .split('.')
        .filter(Boolean)
        .reduce<unknown>((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], spec.settings)
    connection.onRequest('workspace/configuration', ({ items }: ConfigurationParams) =>
      items.map(({ section }) => setting(section) ?? null),
    )
    // The rest register things or ask the person, and a bare answer keeps the server from waiting. No edit is applied.
    connection.onRequest((method) => (method === 'workspace/applyEdit' ? { applied: false } : null))
    connection.onUnhandledProgress(({ token, value }) => {
      if ((value as { kind?: string }).kind !== 'end') this.#working.add(token)
      else if (this.#working.delete(token) && this.#working.size === 0) this.#events.emit('idle')
    })
    connection.onNotification(
      'textDocument/publishDiagnostics',
      ({ uri, version, diagnostics }: PublishDiagnosticsParams) => {
        const document = this.documents.get(fileOf(uri))
        if (!document || (version ?? document.version) !== document.version) return
        Object.assign(document, { pushed: diagnostics, isFresh: true })
        this.#events.emit(`pushed ${fileOf(uri)}`)
      },
    )
    connection.listen()
  }

  async initialize(root: string): Promise<void> {
    const { initializationOptions, settings = {} } = this.#spec
    const { capabilities } = await this.request<InitializeResult>('initialize', {
      // In the sandbox our process cannot be seen, and a server that looked for it would quit.
      processId: null,
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: path.basename(root) }],
      capabilities: CAPABILITIES,
      initializationOptions,
    })
    this.#capabilities = capabilities
    await this.#connection.sendNotification('initialized', {})
    await this.#connection.sendNotification('workspace/didChangeConfiguration', { settings })
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const timer = globalThis.setTimeout(() => {
      this.#stderr = `It was stopped after ${ANSWER_SECONDS} s without an answer.`
      void this.kill()
    }, ANSWER_SECONDS * 1000)
    try {
      return await this.#connection.sendRequest<Result>(method, params)
    } catch (error) {
      throw this.#failure(method, error)
    } finally {
      clearTimeout(timer)
    }
  }

  /** Makes the server see `text` as the file, or what is on disk if there is none. */
  async show(file: string, text: string | undefined): Promise<void> {
    const [known, uri] = [this.documents.get(file), uriOf(file)]
    const notify = (name: string, params: object): Promise<void> =>
      this.#connection.sendNotification(`textDocument/${name}`, params)
    if (known?.text === text) return
    this.documents.delete(file)
    if (text === undefined) return notify('didClose', { textDocument: { uri } })
    const version = (known?.version ?? 0) + 1
    this.documents.set(file, { text, version, pushed: known?.pushed ?? [], isFresh: false })
    const languageId = this.#spec.languageId ?? languageOf(file)
    if (!known) return notify('didOpen', { textDocument: { uri, languageId, version, text } })
    await notify('didChange', { textDocument: { uri, version }, contentChanges: [{ text }] })
    const sync = this.#capabilities.textDocumentSync
    if (typeof sync === 'object' && sync.save) await notify('didSave', { textDocument: { uri }, text })
  }

  /** While a server indexes, its answers may be empty or partial. */
  async indexed(): Promise<void> {
    if (this.#working.size > 0) await this.#next('idle', INDEXING_MS)
  }

  /** Of a file that has been shown. */
  async diagnostics(file: string): Promise<Diagnostic[]> {
    const { diagnosticProvider, executeCommandProvider } = this.#capabilities
    await this.indexed()
    if (diagnosticProvider) {
      return (
        await this.request<{ items: Diagnostic[] }>('textDocument/diagnostic', { textDocument: { uri: uriOf(file) } })
      ).items
    }
    // typescript-language-server is silent while a file stays clean, so each good edit would have to wait.
    if (executeCommandProvider?.commands.includes(TSSERVER)) {
      const ask = (name: string): Promise<TsserverAnswer> =>
        this.request('workspace/executeCommand', { command: TSSERVER, arguments: [name, { file: uriOf(file) }] })
      return (await Promise.all(['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map(ask))).flatMap(fromTsserver)
    }
    const document = this.documents.get(file)!
    // Before its first word on a file, a server may still be loading the project.
    let wait = document.isFresh ? QUIET_MS : document.version === 1 ? INDEXING_MS : PUSH_MS
    for (let parts = 0; parts < 10 && (await this.#next(`pushed ${file}`, wait)); parts++) wait = QUIET_MS
    if (!this.isAlive) throw this.#failure('diagnostics')
    return document.pushed
  }

  kill(): Promise<void> {
    return this.#process.kill()
  }

  #failure(method: string, error?: unknown): BridleError {
    const cause = this.isAlive ? describeError(error).message.slice(0, 500) : `it exited. ${this.#stderr}`
    return new BridleError('LANGUAGE_SERVER_FAILED', `${this.#spec.name} failed at ${method}: ${cause.trim()}`)
  }

  /** Whether the event came in time. */
  async #next(event: string, ms: number): Promise<boolean> {
    const over = new AbortController()
    const { signal } = over
    const missed = Promise.race([setTimeout(ms, undefined, { signal }), this.#process.exited]).then(() => false)
    return Promise.race([once(this.#events, event, { signal }).then(() => true), missed]).finally(() => over.abort())
  }
}
