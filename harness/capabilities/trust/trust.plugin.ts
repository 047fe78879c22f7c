import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import type { TrustStatus } from './status.ts'
import type { Trust } from './trust.ts'

const KEY = 'trust:'
const MAX_ENTRIES = 1000
const MAX_BYTES = 20 * 2 ** 20

/** An untrusted project chooses these files, so a FIFO, a loop of links or a huge tree must do no harm. */
function survey(project: string, covered: string[]): Pick<TrustStatus, 'files' | 'digest'> & { isWhole: boolean } {
  const [hash, files] = [createHash('sha256'), [] as string[]]
  let [entries, bytes] = [0, 0]
  const isWhole = (): boolean => entries <= MAX_ENTRIES && bytes <= MAX_BYTES
  function visit(name: string): void {
    const target = path.join(project, name)
    if (!isWhole() || !existsSync(target)) return
    const stats = statSync(target)
    entries++
    if (stats.isDirectory()) {
      for (const inner of readdirSync(target).sort()) visit(`${name}/${inner}`)
    } else if (stats.isFile()) {
      files.push(name)
      bytes += stats.size
      // Files under /proc claim to be empty and are not.
      if (isWhole() && stats.size > 0) hash.update(`${name}\0${stats.size}\0`).update(readFileSync(target))
    }
  }
  for (const name of covered.sort()) visit(name)
  return { files, digest: hash.digest('hex'), isWhole: isWhole() }
}

export default definePlugin({
  inject: ['state'],
  apply(ctx) {
    const { state } = ctx
    const covered = new Registry<string>('trusted path')
    const forNow = new Set<string>()
    const surveyOf = (project: string): ReturnType<typeof survey> =>
      survey(project, [...new Set(covered.visible().values())])
    function keep(project: string, digest: string | undefined): void {
      state.set(KEY + project, digest)
      ctx.emit('trust/changed', project)
    }

    ctx.provide('trust', {
      covers: (owner, relativePath) => void covered.add(owner, crypto.randomUUID(), relativePath),
      status(project) {
        const { files, digest, isWhole } = surveyOf(project)
        const trusted = state.get(KEY + project)
        const isTrusted = forNow.has(project) || (isWhole && trusted === digest)
        return { project, files, digest, state: isTrusted ? 'trusted' : trusted ? 'changed' : 'untrusted' }
      },
      grant(project, digest) {
        const now = surveyOf(project)
        if (!now.isWhole) {
          const limit = `${MAX_ENTRIES} files or ${MAX_BYTES >> 20} MB`
          throw new BridleError('TOO_LARGE', `This project's configuration is over ${limit}. Bundle its plugins.`)
        }
        if (now.digest !== digest) {
          throw new BridleError('TRUST_CHANGED', "The project's configuration has just changed. Look at it again.")
        }
        keep(project, digest)
      },
      grantForNow: (project) => void forNow.add(project),
      revoke(project) {
        forNow.delete(project)
        keep(project, undefined)
      },
      list: () => state.entries(KEY).map(([project]) => project),
    } satisfies Trust)
  },
})
