import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Credentials } from '#capabilities/credentials/credentials'
import type { Context } from '#core/kernel/plugin'
import { withoutSecrets } from '#native-sandbox/environment'

const MIN_LENGTH = 8

/** `AUTH_MODE=production` and `KEY_FILE=/etc/key` have a secret's name, and masking them would spoil ordinary text. */
function isOrdinary(name: string, value: string): boolean {
  if (/PASS|PWD|SECRET/i.test(name) && !/_(FILE|DIR|PATH)$/i.test(name)) return false
  return /^[a-z:_-]{1,19}$/i.test(value) || (path.isAbsolute(value) && existsSync(value))
}

/** A credential is a secret, or JSON with secrets in it: a key, or the tokens of a sign-in. */
function partsOf(credential: string): string[] {
  const parts: string[] = []
  try {
    JSON.parse(
      credential,
      (field, value: unknown) => typeof value === 'string' && field !== 'type' && parts.push(value),
    )
  } catch {
    // It is not JSON.
  }
  return parts.length > 0 ? parts : [credential]
}

async function storedSecrets(credentials?: Credentials): Promise<string[]> {
  // One that only the app can decrypt is left to be found by its shape.
  const values = await Promise.all(credentials?.names().map((name) => credentials.get(name).catch(() => '')) ?? [])
  return values.flatMap((value) => partsOf(value ?? ''))
}

/** The values of the secret variables in Bridle's environment, and what its credential store holds. */
export async function knownSecrets(ctx: Context): Promise<string[]> {
  const { env } = ctx.kernel
  const harmless = withoutSecrets(env)
  const variables = Object.entries(env).flatMap(([name, value = '']) =>
    name in harmless || isOrdinary(name, value) ? [] : value,
  )
  const all = [...variables, ...(await storedSecrets(ctx.get('credentials')))]
  return all.map((value) => value.trim()).filter(({ length }) => length >= MIN_LENGTH)
}
