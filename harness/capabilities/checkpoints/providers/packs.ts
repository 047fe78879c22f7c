import type { SpawnSyncReturns } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { BridleError } from '#core/errors'
import { gitFoldersOf, topOf } from '#native-sandbox/git-rules'

export interface Blob {
  hash: string
  size: number
}

/** Conversions of line ends and `$Id$` show in the size. These two might not. */
const UNCONVERTED = ':(attr:!filter !working-tree-encoding)'
const INDEX_ENTRY = /^100\d{3} (\w{40}) 0\t([^\0]+)\0 {2}ctime: (\d+):(\d+)$/gm

/**
 * A repository of Bridle's own, made of hard links to a project's packs, so that their contents outlast a command that
 * deletes `.git`. Git reads none of the project's configuration here, and so runs none of its programs.
 */
export class Packs {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  #git(args: string[], input = '', more = {}): SpawnSyncReturns<Buffer> {
    const { PATH, HOME, XDG_CONFIG_HOME } = process.env
    const env = { PATH, HOME, XDG_CONFIG_HOME, GIT_DIR: this.#folder, ...more }
    const options = { cwd: path.dirname(this.#folder), env, input, maxBuffer: Infinity, windowsHide: true }
    const { spawnSync } = process.getBuiltinModule('node:child_process')
    const result = spawnSync('git', ['-c', 'core.fsmonitor=', ...args], options)
    if (result.status === null) throw new BridleError('GIT_FAILED', 'Git could not be run to read a checkpoint.')
    return result
  }

  #link(common: string): void {
    for (const name of ['refs', 'info', 'objects/pack'])
      fs.mkdirSync(path.join(this.#folder, name), { recursive: true })
    fs.writeFileSync(path.join(this.#folder, 'HEAD'), 'ref: refs/heads/none\n')
    for (const name of fs.globSync(['info/attributes', 'objects/pack/pack-*.{pack,idx}'], { cwd: common })) {
      const link = path.join(this.#folder, name)
      if (!fs.existsSync(link)) fs.linkSync(path.join(common, name), link)
    }
  }

  /** Of these files, those that the index vouches for byte for byte, and whose blobs are now held. */
  hold(root: string, files: Map<string, Pick<fs.Stats, 'size' | 'ctimeMs'>>): Map<string, Blob> {
    try {
      const top = topOf(root)
      const { own, common } = gitFoldersOf(top)
      const index = path.join(own, 'index')
      const written = fs.statSync(index).mtimeMs
      this.#link(common)
      // From the top: below it, some versions of git look up attributes under the wrong path.
      const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: top }
      const listed = this.#git(['-C', top, 'ls-files', '-sz', '--debug', UNCONVERTED], '', env).stdout.toString()
      const prefix = root === top ? '' : `${path.relative(top, root).replaceAll(path.sep, '/')}/`
      const clean = new Map<string, Blob>()
      for (const [, hash, fromTop, seconds, nanoseconds] of listed.matchAll(INDEX_ENTRY)) {
        const name = fromTop!.slice(prefix.length)
        const stats = fromTop!.startsWith(prefix) && files.get(name)
        const changed = Number(seconds) * 1e3 + Number(nanoseconds) / 1e6
        // One that is as new as the index may have changed again within the same tick.
        if (stats && Math.abs(stats.ctimeMs - changed) < 0.001 && changed + 1 < written)
          clean.set(name, { hash: hash!, size: stats.size })
      }
      const hashes = Array.from(clean.values(), ({ hash }) => hash).join('\n')
      const sizes = this.#git(['cat-file', '--buffer', '--batch-check=%(objectsize)'], hashes)
        .stdout.toString()
        .split('\n')
      return new Map(clean.entries().filter(([, { size }], line) => sizes[line] === String(size)))
    } catch {
      return new Map() // No repository, no git, or another disk: every file is read.
    }
  }

  /** Leaves out those that are missing or damaged. */
  *read(hashes: string[]): Generator<Buffer> {
    const { stdout } = this.#git(['cat-file', '--buffer', '--batch=%(objectsize)'], hashes.join('\n'))
    for (let at = 0, end; (end = stdout.indexOf('\n', at)) >= 0;) {
      const size = Number(stdout.toString('latin1', at, end))
      at = end + 1
      if (Number.isNaN(size)) continue
      yield stdout.subarray(at, at + size)
      at += size + 1
    }
  }

  get areHeld(): boolean {
    return fs.existsSync(this.#folder)
  }

  release(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true })
  }
}
