import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite, { type Database } from 'better-sqlite3'
import { replaceFile } from '#capabilities/settings/replace-file'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { Credentials } from './credentials.ts'

const PLAIN = 'plain:'
const SEALED = 'sealed:'
const LOCK_POLL_MS = 50

/** SQLite has what Node lacks: a file lock that dies with its process. */
async function takeLock(database: Database): Promise<void> {
  for (;;) {
    try {
      return void database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    } catch (error) {
      if (describeError(error).code !== 'SQLITE_BUSY') throw error
      await sleep(LOCK_POLL_MS)
    }
  }
}

/** An owner-only file for each secret, encrypted where the host offers a `cipher`. */
export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const folder = path.join(ctx.kernel.home, 'credentials')
    const fileOf = (name: string, suffix = '.secret'): string => path.join(folder, encodeURIComponent(name) + suffix)
    const makeFolder = (): unknown => mkdirSync(folder, { recursive: true, mode: 0o700 })

    ctx.provide('credentials', {
      async get(name) {
        const file = fileOf(name)
        if (!existsSync(file)) return undefined
        const stored = readFileSync(file, 'utf8')
        if (stored.startsWith(PLAIN)) return stored.slice(PLAIN.length)
        const locked = (why: string): never => {
          throw new BridleError('CREDENTIAL_LOCKED', `The credential "${name}" ${why}.`)
        }
        if (!stored.startsWith(SEALED)) return locked(`is damaged (${file})`)
        const cipher = ctx.get('cipher') ?? locked('was saved in the Bridle app, and only the app can decrypt it')
        const sealed = Buffer.from(stored.slice(SEALED.length), 'base64')
        return cipher.decrypt(sealed).catch(() => locked('cannot be decrypted: the system’s key store refused'))
      },
      async set(name, secret) {
        const sealed = await ctx.get('cipher')?.encrypt(secret)
        makeFolder()
        replaceFile(fileOf(name), sealed ? SEALED + sealed.toString('base64') : PLAIN + secret, 0o600)
      },
      remove: async (name) => rmSync(fileOf(name), { force: true }),
      names: () =>
        globSync('*.secret', { cwd: folder }).map((file) => decodeURIComponent(path.basename(file, '.secret'))),
      async exclusive(name, work) {
        makeFolder()
        const database = new Sqlite(fileOf(name, '.lock'), { timeout: 0 })
        try {
          await takeLock(database)
          return await work()
        } finally {
          database.close()
        }
      },
    } satisfies Credentials)
  },
})
