import { existsSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import type { Records, WorktreeRecord } from '../records.ts'
import { snapshot, withIndex, type Snapshot } from './checkout.ts'
import {
  baseRefOf,
  gitFolderOf,
  nameOf,
  openCheckout,
  privateObjectsOf,
  revision,
  type Checkout,
} from './repository.ts'

export interface Work extends Snapshot {
  /** On no branch of the person's. */
  commits: number
}

/** Makes, reads and erases worktrees, and keeps their records in step. It asks no questions. */
export class Folders {
  readonly #ctx: Context
  readonly #records: Records

  constructor(ctx: Context, records: Records) {
    this.#ctx = ctx
    this.#records = records
  }

  async head({ git, top }: Checkout): Promise<string> {
    const head = await revision(git, 'HEAD^{commit}')
    if (!head)
      throw new BridleError('NO_COMMIT', `A worktree starts from a commit, and ${top} has none yet. Make the first.`)
    return head
  }

  /** Where a worktree's work goes: the worktree that it came from while that lasts, or else the project. */
  target({ top, from }: Pick<WorktreeRecord, 'top' | 'from'>, privateTo?: WorktreeRecord): Promise<Checkout> {
    const origin = from ? this.#records.get(from) : undefined
    return openCheckout(this.#ctx.subprocess, {
      top,
      privateTo,
      inside: origin && existsSync(origin.root) ? origin : undefined,
    })
  }

  /** `left` is the commit of its branch, if that is there already. */
  async add(record: WorktreeRecord, left = ''): Promise<void> {
    const { git } = await this.target(record)
    await this.#ctx.sandbox.changing(gitFolderOf(record), async () => {
      await rm(gitFolderOf(record), { recursive: true, force: true })
      await git([
        'worktree',
        'add',
        '--no-checkout',
        ...(left ? [record.root, record.branch] : ['-b', record.branch, record.root, record.start]),
      ])
    })
    this.#records.update(record.branch, { ...record, needsSetup: true })
    try {
      // Its own config may differ from the project's, so it gets a git of its own.
      const own = await openCheckout(this.#ctx.subprocess, { top: record.top, inside: record })
      await own.git(['read-tree', '--reset', '-u', left || record.start])
      // No file of the project's folder may be committed yet.
      await mkdir(record.cwd, { recursive: true })
      await this.setBase(record, record.base)
    } catch (error) {
      await (left ? rm(record.root, { recursive: true, force: true }) : this.erase(record))
      throw error
    }
  }

  async setBase(record: WorktreeRecord, base: string, undo?: WorktreeRecord['undo']): Promise<void> {
    this.#records.update(record.branch, { base, undo })
    await (await this.target(record)).git(['update-ref', baseRefOf(record.branch), base])
  }

  async erase(record: WorktreeRecord): Promise<void> {
    const { git } = await this.target(record)
    // Not `git worktree remove`, which fails once the folder is gone, nor `prune`, which would take the person's too.
    for (const folder of [record.root, privateObjectsOf(record), gitFolderOf(record)]) {
      await this.#ctx.sandbox.changing(folder, () => rm(folder, { recursive: true, force: true, maxRetries: 3 }))
    }
    const branch = `refs/heads/${record.branch}`
    const isInUse = await git(['for-each-ref', '--format=%(worktreepath)', branch])
    for (const ref of [baseRefOf(record.branch), ...(isInUse ? [] : [branch])])
      await git(['update-ref', '--no-deref', '-d', ref])
    this.#records.delete(record.branch)
  }

  /** The worktree's files, committed or not. */
  async work(record: WorktreeRecord): Promise<Work> {
    const { branch, start, root } = record
    const inside = existsSync(root) ? record : undefined
    const { git, index } = await openCheckout(this.#ctx.subprocess, { top: record.top, inside })
    // The agent may have left its branch.
    const tips = [`--glob=refs/heads/bridle/${nameOf(branch)}`, ...(inside ? ['--ignore-missing', 'HEAD'] : [])]
    const elsewhere = [start, '--exclude=bridle/*/*', '--branches', '--remotes', '--tags']
    const treeOf = (name: string): Promise<string> => revision(git, `${name}^{tree}`)
    const lastCommitted = async (): Promise<Snapshot> => ({
      nested: [],
      tree: (await treeOf(`refs/heads/${branch}`)) || (await treeOf(record.base)),
    })
    const [commits, files] = await Promise.all([
      git(['rev-list', '--count', ...tips, '--not', ...elsewhere, '--']),
      inside ? withIndex(git, index, snapshot) : lastCommitted(),
    ])
    const submodules = existsSync(path.join(gitFolderOf(record), 'modules')) ? ['its submodules'] : []
    return { tree: files.tree, nested: [...files.nested, ...submodules], commits: Number(commits) }
  }
}
