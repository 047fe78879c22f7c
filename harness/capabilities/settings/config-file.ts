import { readFileSync, statSync } from 'node:fs'
import { parse as parseToml } from 'smol-toml'
import { encodingOf } from '#capabilities/fs/text/encoding'
import { BridleError, describeError } from '#core/errors'

const known = new Map<string, { stamp: string; value: Record<string, unknown> }>()

/** The object in a JSON or TOML file. It is parsed once for each version, since ~/.claude.json runs to megabytes. */
export async function readConfigFile(file: string): Promise<Record<string, unknown>> {
  try {
    const stats = statSync(file)
    if (!stats.isFile()) throw new Error('it is not a file')
    const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`
    if (known.get(file)?.stamp !== stamp) {
      const bytes = readFileSync(file)
      const text = (await encodingOf(bytes)).decoder()(bytes)
      const value: unknown = file.endsWith('.toml') ? parseToml(text) : JSON.parse(text.trim() ? text : '{}')
      if (!value || typeof value !== 'object' || Array.isArray(value)) throw new Error('it must hold an object')
      known.set(file, { stamp, value: value as Record<string, unknown> })
    }
    return known.get(file)!.value
  } catch (error) {
    // Both parsers quote the text around a mistake, which may be a key.
    const { line } = error as { line?: number }
    const [why] = describeError(error).message.split(/\n|, (?:\.\.\.)?"/)
    const advice = error instanceof SyntaxError ? '. It must be plain JSON, with no comments or trailing commas.' : ''
    throw new BridleError('BAD_CONFIG', `${file}${line ? `:${line}` : ''}: ${why}${advice}`)
  }
}
