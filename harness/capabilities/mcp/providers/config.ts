import path from 'node:path'
import * as z from 'zod/mini'
import { readConfigFile } from '#capabilities/settings/config-file'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { BridleError, describeError } from '#core/errors'
import { validate } from '#core/validate'
import { serverPrefixes } from './names.ts'

const table = z._default(z.record(z.string(), z.unknown()), {})
const text = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String))
const texts = z._default(z.record(z.string(), text), {})
const duration = z.optional(z.number().check(z.positive()))

/** The usual mcpServers entry, then the fields that Codex's config.toml names differently. */
const Written = z.object({
  type: z.optional(z.string().check(z.regex(/^(stdio|sse|http|streamable[-_]?http)$/i, 'use stdio, http or sse'))),
  command: z.optional(z.string()),
  args: z._default(z.array(text), []),
  env: texts,
  cwd: z.optional(z.string()),
  url: z.optional(z.string()),
  headers: texts,
  disabled: z.optional(z.boolean()),
  timeout: duration,
  oauth: z._default(
    z.partial(z.object({ clientId: z.string(), clientSecret: z.string(), callbackPort: z.int(), scopes: z.string() })),
    {},
  ),

  enabled: z.optional(z.boolean()),
  env_vars: z._default(z.array(z.string()), []),
  http_headers: texts,
  env_http_headers: texts,
  bearer_token_env_var: z.optional(z.string()),
  startup_timeout_sec: duration,
  tool_timeout_sec: duration,
  enabled_tools: z.optional(z.array(z.string())),
  disabled_tools: z._default(z.array(z.string()), []),
})
export type ServerConfig = z.infer<typeof Written>

/** A server as a file gives it. A file that cannot be read is an entry too, so that it shows where servers do. */
export interface Entry {
  name: string
  /** What the names of its tools start with. */
  prefix: string
  file: string
  isFromProject: boolean
  /** Whether its project is trusted, wherever it was configured. */
  isTrusted: boolean
  /** Its values have no variables in them. */
  isLiteral?: boolean
  config?: ServerConfig
  problem?: string
}

type Found = Pick<Entry, 'name' | 'config' | 'problem'>

function check(name: string, written: unknown, file: string): Found {
  try {
    const config = validate(Written, written, 'BAD_CONFIG', file)
    if (!config.command === !config.url) throw new Error(`${file}: give either a command or a url`)
    return { name, config }
  } catch (error) {
    return { name, problem: describeError(error).message }
  }
}

async function serversIn(file: string, project: string): Promise<Found[]> {
  try {
    const whole = await readConfigFile(file)
    const tableAt = (value: unknown): Record<string, unknown> => validate(table, value, 'BAD_CONFIG', file)
    const isOnlyServers = file.endsWith('mcp.json')
    const local = tableAt(tableAt(whole.projects)[project.replaceAll(path.sep, '/')])
    const listed = whole.mcpServers ?? whole.mcp_servers ?? (isOnlyServers ? (whole.servers ?? whole) : {})
    const off = Array.isArray(local.disabledMcpServers) ? local.disabledMcpServers : []
    return Object.entries({ ...tableAt(listed), ...tableAt(local.mcpServers) }).map(([name, written]) =>
      check(name, off.includes(name) ? { ...(written as object), disabled: true } : written, file),
    )
  } catch (error) {
    return [{ name: path.basename(file), problem: describeError(error).message }]
  }
}

export async function readEntries(from: {
  home: string[]
  own: string[]
  project: string
  isTrusted: boolean
}): Promise<Entry[]> {
  const { home, own, project, isTrusted } = from
  const byName = new Map<string, Omit<Entry, 'prefix'>>()
  for (const file of [...home, ...own]) {
    const isFromProject = own.includes(file)
    for (const found of await serversIn(file, project)) {
      if (!isFromProject || isTrusted || !byName.has(found.name))
        byName.set(found.name, { ...found, file, isFromProject, isTrusted })
    }
  }
  const prefixes = serverPrefixes([...byName.keys()])
  return [...byName.keys()].sort().map((name) => ({ ...byName.get(name)!, prefix: prefixes.get(name)! }))
}

export function literalEntries(written: Record<string, unknown>): Entry[] {
  const origin = { file: 'the client', isFromProject: false, isTrusted: true, isLiteral: true }
  return Array.from(serverPrefixes(Object.keys(written)), ([name, prefix]) => ({
    ...check(name, written[name], origin.file),
    ...origin,
    prefix,
  }))
}

/** Fills in `${NAME}` and `${NAME:-default}`. As in Claude Code, one that is not set stays as it is written. */
export function expand(entry: Entry, env: Environment): { config: ServerConfig; unset: string[] } {
  const config = entry.config!
  const unset = new Set<string>()
  const fill = (value: string): string =>
    value.replaceAll(/\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g, (written, name: string, fallback?: string) => {
      if (fallback === undefined && env[name] === undefined) unset.add(name)
      return fallback === undefined ? (env[name] ?? written) : env[name] || fallback
    })
  const filled = JSON.parse(JSON.stringify(config), (_, value: unknown) =>
    typeof value === 'string' && !entry.isLiteral ? fill(value) : value,
  ) as ServerConfig
  for (const name of config.env_vars) if (env[name] !== undefined) filled.env[name] ??= env[name]
  Object.assign(filled.headers, filled.http_headers)
  for (const [header, name] of Object.entries(config.env_http_headers))
    if (env[name]) filled.headers[header] = env[name]
  if (config.bearer_token_env_var) filled.headers.Authorization = fill(`Bearer \${${config.bearer_token_env_var}}`)
  if (filled.url && !/^https?:$/.test(URL.parse(filled.url)?.protocol ?? '')) {
    throw new BridleError('BAD_CONFIG', `"${config.url}" is not an http or https address.`)
  }
  return { config: filled, unset: [...unset] }
}
