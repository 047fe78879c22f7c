import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  UnauthorizedError,
  type Transport,
} from '@modelcontextprotocol/client'
import { prepareGlobalFetch } from '#capabilities/models/transport'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { describeError } from '#core/errors'
import { findCommand, withProjectsLast } from '#capabilities/subprocess/find-command'
import type { Context } from '#core/kernel/plugin'
import { withoutSecrets } from '#native-sandbox/environment'
import { version } from '../../../../package.json'
import type { ServerConfig } from './config.ts'
import { Account } from './oauth.ts'
import { OwnedStdio } from './stdio.ts'

export { Account }
export { blocksOf, readCatalogue, readResource } from './catalogue.ts'

const GOODBYE_MS = 500

export interface Wiring {
  ctx: Context
  config: ServerConfig
  cwd: string
  project: string
  isTrusted: boolean
  /** Whether to ask for the protocol of 2026-07-28 or later. */
  negotiates: boolean
  env: Environment
  account?: Account
  onListChanged(): void
  onClose(): void
}

/** What an error means for the connection. `unknown-session` is a refusal: the request has not been acted on. */
type Trouble = { message: string; kind?: 'signed-out' | 'unknown-session' | 'too-new' | 'silent' | 'lost' }

function transportFor({ ctx, config, cwd, project, isTrusted, env: inherited, account }: Wiring): Transport {
  const { command = '', args, url, type = '', headers } = config
  if (url) {
    prepareGlobalFetch(ctx.kernel.env)
    const options = { authProvider: account, requestInit: { headers }, onInsufficientScope: 'throw' as const }
    return new (/sse/i.test(type) ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), options)
  }
  const env = isTrusted ? inherited : withProjectsLast(inherited, [project])
  const harmless = withoutSecrets(env)
  const removed = Object.fromEntries(Object.keys(env).map((name) => [name, harmless[name]]))
  // Started in a project, `npx x` or `python -m x` would run the project's own x.
  const isAside = !isTrusted && config.cwd === undefined
  const folder = isAside ? path.join(ctx.kernel.home, 'mcp') : path.resolve(cwd, config.cwd ?? '')
  if (isAside) mkdirSync(folder, { recursive: true })
  const given = args.map((word) => (isAside && /^\.[\\/]?$/.test(word) ? cwd : word))
  const argv = findCommand({ ...env, ...config.env }, [command, ...given]) ?? [command, ...given]
  return new OwnedStdio(() =>
    ctx.subprocess.spawn({ argv, cwd: folder, env: { ...removed, ...config.env }, stdin: true }),
  )
}

/** One run of a server's process, or one session with a remote one. */
export class Connection {
  readonly client: Client
  readonly #transport: Transport
  readonly #account?: Account

  constructor(wiring: Wiring) {
    const { cwd, config, onListChanged: onChanged } = wiring
    const listener = { autoRefresh: false, debounceMs: 50, onChanged }
    // A remote server has no use for a local path, and no need to know it.
    const capabilities = config.url ? {} : { roots: {} }
    this.client = new Client(
      { name: 'bridle', version },
      {
        capabilities,
        listChanged: { tools: listener, prompts: listener },
        versionNegotiation: { mode: wiring.negotiates ? 'auto' : 'legacy' },
      },
    )
    if (!config.url) this.client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(cwd).href }] }))
    this.client.onclose = wiring.onClose
    this.#transport = transportFor(wiring)
    this.#account = wiring.account
  }

  get stdio(): OwnedStdio | undefined {
    return this.#transport instanceof OwnedStdio ? this.#transport : undefined
  }

  open(timeout: number): Promise<void> {
    return this.client.connect(this.#transport, { timeout })
  }

  async close(): Promise<void> {
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const late = new Promise((resolve) => setTimeout(resolve, GOODBYE_MS).unref())
      await Promise.race([this.#transport.terminateSession().catch(() => {}), late])
    }
    await this.#transport.close()
  }

  explain(error: unknown): Trouble {
    const status = error instanceof SdkHttpError ? error.status : undefined
    if (error instanceof InsufficientScopeError && this.#account) {
      const { challenge } = this.#account
      challenge.scope = [challenge.scope, error.requiredScope].join(' ').trim()
    }
    if (error instanceof UnauthorizedError || error instanceof InsufficientScopeError || status === 401) {
      if (!this.#account) return { kind: 'lost', message: 'It refused the Authorization header.' }
      return { kind: 'signed-out', message: 'Sign in to use it.' }
    }
    if (!this.client.getServerCapabilities() && (error instanceof ProtocolError || status === 400)) {
      return { kind: 'too-new', message: describeError(error).message.slice(0, 1000) }
    }
    if (this.stdio?.ending) return { kind: 'lost', message: this.stdio.ending }
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
      return { kind: 'silent', message: 'It did not answer in time.' }
    }
    if (error instanceof TypeError) {
      // Node's own message can quote a header or an address, with the key in it.
      const why = error.cause ? describeError(error.cause).code : 'a header or the address is malformed'
      return { kind: 'lost', message: `It cannot be reached (${why}).` }
    }
    // The protocol says 404, and many servers say 400.
    const isForgotten = (status === 404 || status === 400) && this.#transport.sessionId
    const message = `${status ? `HTTP ${status}: ` : ''}${describeError(error).message.slice(0, 1000)}`
    return { kind: isForgotten ? 'unknown-session' : undefined, message }
  }
}
