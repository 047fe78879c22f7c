import dns from 'node:dns/promises'
import type { LookupFunction } from 'node:net'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'
import { approve } from '#core/tools/pipeline'
import type { Permission, ToolCall } from '#core/tools/tool'
import { hostOf, isPrivateAddress, looksPrivate } from './address.ts'
import { exchange, isRedirect, type Answer } from './http.ts'

const MAX_REDIRECTS = 5
const ACCEPT = 'text/markdown, text/html;q=0.9, */*;q=0.8'

export type Page = Answer & { url: URL }

function webUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href)
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url
  throw new BridleError('BAD_URL', `"${text.slice(0, 200)}" is not an http:// or https:// URL without a user name.`)
}

/** One call's way to a page. Each origin on it needs leave, and one at a private address needs leave for that. */
export class Visit {
  /** To be approved before `follow`, so that not even a DNS query leaves without them. */
  readonly firstNeeds: Permission[]
  readonly #call: ToolCall
  readonly #start: URL
  readonly #hasNetwork: boolean
  /** Origins that were asked about, and whether as private. */
  readonly #asked = new Map<string, boolean>()

  constructor(call: ToolCall, url: string, hasNetwork: boolean) {
    this.#call = call
    this.#start = webUrl(url)
    this.#hasNetwork = hasNetwork
    this.firstNeeds = this.#needs(this.#start, looksPrivate(this.#start), 'The host sees the whole address.')
  }

  async follow(env: Environment): Promise<Page> {
    let url = this.#start
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await this.#ask(url, looksPrivate(url), `It redirects to ${url.href}`)
      const lookup = await this.#resolve(url)
      const { signal } = this.#call
      const answer = await exchange(env, url, { method: 'GET', headers: { accept: ACCEPT }, body: [], signal, lookup })
      if (!isRedirect(answer)) return { ...answer, url }
      url = webUrl(answer.headers.location!, url)
    }
    throw new BridleError('TOO_MANY_REDIRECTS', `${this.#start.href} redirects more than ${MAX_REDIRECTS} times.`)
  }

  /** The socket gets the very addresses that were checked, so a second DNS answer cannot differ. */
  async #resolve(url: URL): Promise<LookupFunction> {
    // A name that does not resolve here may still be known to a proxy.
    const addresses = await dns.lookup(hostOf(url), { all: true }).catch(() => [])
    const inside = addresses.find(({ address }) => isPrivateAddress(address))
    if (inside) await this.#ask(url, true, `${url.href} is at ${inside.address}.`)
    return (name, { all }, done) => {
      const [first] = addresses
      if (!first) done(new Error(`${name} was not found`), [])
      else if (all) done(null, addresses)
      else done(null, first.address, first.family)
    }
  }

  #needs({ origin }: URL, isPrivate: boolean, reason: string): Permission[] {
    // An agent whose commands have the network can reach any public host already.
    if (isPrivate ? this.#asked.get(origin) : this.#hasNetwork || this.#asked.has(origin)) return []
    this.#asked.set(origin, isPrivate)
    if (!isPrivate) return [{ kind: 'host', origin, reason }]
    return [{ kind: 'host', origin, private: true, reason: `This is on your machine or your local network. ${reason}` }]
  }

  async #ask(url: URL, isPrivate: boolean, reason: string): Promise<void> {
    const needs = this.#needs(url, isPrivate, reason)
    if (needs.length === 0) return
    const verdict = await approve(this.#call, needs)
    if (verdict.decision === 'deny') throw new BridleError('DENIED', `${reason}\n${verdict.reason}`)
  }
}
