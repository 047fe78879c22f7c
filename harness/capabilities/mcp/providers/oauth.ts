import { hash } from 'node:crypto'
import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import {
  auth,
  extractWWWAuthenticateParams,
  UnauthorizedError,
  type AuthProvider,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import type { Credentials } from '#capabilities/credentials/credentials'
import { BridleError } from '#core/errors'
import type { ServerConfig } from './config.ts'

interface Saved {
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
}

const SIGN_IN_MS = 10 * 60_000
const REQUEST_MS = 30_000

const fetchFn = (url: string | URL, init?: RequestInit): Promise<Response> =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) })

/** The sign-in to one address. It is kept by address, so that a server of the same name elsewhere gets no token. */
export class Account implements AuthProvider {
  /** What the server's last refusal asked for. */
  challenge: { scope?: string; resourceMetadataUrl?: URL } = {}
  readonly #credentials: Credentials
  readonly #config: ServerConfig
  readonly #name: string
  #saved?: Saved

  constructor(credentials: Credentials, config: ServerConfig) {
    this.#credentials = credentials
    this.#config = config
    this.#name = `mcp:${hash('sha256', config.url!).slice(0, 32)}`
  }

  get isSignedIn(): boolean {
    return this.#saved?.tokens !== undefined
  }

  async token(): Promise<string | undefined> {
    return (this.#saved ??= await this.#load()).tokens?.access_token
  }

  async onUnauthorized({ response }: { response: Response }): Promise<void> {
    const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response)
    this.challenge = { scope, resourceMetadataUrl }
    const refused = this.#saved?.tokens?.access_token
    await this.#credentials.exclusive(this.#name, async () => {
      const saved = (this.#saved = await this.#load())
      // Another call, or another process, has refreshed it meanwhile.
      if (saved.tokens && saved.tokens.access_token !== refused) return
      const provider = this.#provider({ ...saved }, 'http://127.0.0.1/callback')
      if (!saved.tokens?.refresh_token || (await this.#auth(provider)) !== 'AUTHORIZED') throw new UnauthorizedError()
    })
  }

  async forget(): Promise<void> {
    this.#saved = {}
    await this.#credentials.remove(this.#name)
  }

  /** Listens on loopback for the browser's return, until `done` settles. */
  async signIn(cancel: AbortSignal): Promise<{ url: string; done: Promise<void> }> {
    const { callbackPort = 0, clientId, clientSecret } = this.#config.oauth
    const signal = AbortSignal.any([cancel, AbortSignal.timeout(SIGN_IN_MS)])
    const state = crypto.randomUUID()
    const listener = http.createServer((request, response) => {
      const query = URL.parse(request.url!, 'http://localhost')?.searchParams
      response.setHeader('connection', 'close').setHeader('content-type', 'text/plain')
      if (query?.get('state') !== state)
        return void response.writeHead(400).end('This is not the sign-in that Bridle began.')
      response.end('You can close this page and go back to Bridle.')
      listener.emit('returned', query)
    })
    await once(listener.listen(callbackPort, '127.0.0.1'), 'listening')
    try {
      // A fixed port is one that was registered by hand, and other clients have people register it under this name.
      const origin = `http://${callbackPort ? 'localhost' : '127.0.0.1'}:${(listener.address() as AddressInfo).port}`
      let url = ''
      const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined
      const provider: OAuthClientProvider = {
        ...this.#provider({ client }, `${origin}/callback`),
        state: () => state,
        redirectToAuthorization: ({ href }) => void (url = href),
      }
      await this.#auth(provider)
      if (!/^https?:/.test(url)) throw new BridleError('SIGN_IN_FAILED', 'Its sign-in page is not a web address.')
      const finish = async (): Promise<void> => {
        const [query] = (await once(listener, 'returned', { signal })) as [URLSearchParams]
        const authorizationCode = query.get('code')
        if (!authorizationCode) throw new BridleError('SIGN_IN_FAILED', `It was refused (${query.get('error')}).`)
        await this.#auth(provider, { authorizationCode, iss: query.get('iss') ?? undefined })
      }
      return { url, done: finish().finally(() => listener.close()) }
    } catch (error) {
      listener.close()
      throw error
    }
  }

  async #load(): Promise<Saved> {
    return JSON.parse((await this.#credentials.get(this.#name)) ?? '{}') as Saved
  }

  #auth(provider: OAuthClientProvider, returned = {}): ReturnType<typeof auth> {
    const scope = this.#config.oauth.scopes ?? this.challenge.scope
    return auth(provider, { ...this.challenge, ...returned, scope, serverUrl: this.#config.url!, fetchFn })
  }

  #provider(saved: Saved, redirectUrl: string): OAuthClientProvider {
    let verifier = ''
    let discovery: OAuthDiscoveryState | undefined
    return {
      redirectUrl,
      clientMetadata: {
        client_name: 'Bridle',
        redirect_uris: [redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      clientInformation: () => saved.client,
      saveClientInformation: (client) => void (saved.client = client),
      tokens: () => saved.tokens,
      saveTokens: async (tokens) => {
        // Every string of a credential is masked in exports, so the ordinary words among them are not kept.
        const unsaid = new Set(['scope', 'grant_types', 'response_types', 'redirect_uris', 'application_type'])
        this.#saved = { ...saved, tokens }
        await this.#credentials.set(
          this.#name,
          JSON.stringify(this.#saved, (key, value: unknown) => (unsaid.has(key) ? undefined : value)),
        )
      },
      invalidateCredentials: async () => {
        if (!saved.tokens) return
        await this.forget()
        throw new UnauthorizedError()
      },
      redirectToAuthorization: () => {},
      saveCodeVerifier: (text) => void (verifier = text),
      codeVerifier: () => verifier,
      saveDiscoveryState: (found) => void (discovery = found),
      discoveryState: () => discovery,
    }
  }
}
