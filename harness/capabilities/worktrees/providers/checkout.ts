import { existsSync } from 'node:fs'
import { cp, mkdtemp, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { fields, type Git } from '#capabilities/git/git'

export interface Snapshot {
  tree: string
  /** Repositories inside the checkout that it does not track. */
  nested: string[]
}

const AUTHOR = {
  GIT_AUTHOR_NAME: 'Bridle',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'Bridle',
  GIT_COMMITTER_EMAIL: '',
}

export const nulSeparated = (lines: string[]): string => lines.map((line) => `${line}\0`).join('')

export const commitOf = (git: Git, tree: string, message: string, parent?: string, date?: string): Promise<string> =>
  git(['commit-tree', '--no-gpg-sign', '-m', message, ...(parent ? ['-p', parent] : []), tree], {
    env: { ...AUTHOR, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
  })

/** Gives `work` a git whose index is a scratch file: empty, or a copy of `original`. */
export async function withIndex<T>(git: Git, original: string | undefined, work: (git: Git) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'bridle-index-'))
  const env = { GIT_INDEX_FILE: path.join(folder, 'index') }
  const scratch: Git = Object.assign<(...given: Parameters<Git>) => Promise<string>, Pick<Git, 'bytes'>>(
    (args, options) => git(args, { ...options, env: { ...env, ...options?.env } }),
    { bytes: (args, options) => git.bytes(args, { ...options, env: { ...env, ...options?.env } }) },
  )
  try {
    // Git rereads the files that are as new as the index, so the copy must keep its time. It would write through a link.
    if (original && existsSync(original))
      await cp(original, env.GIT_INDEX_FILE, { preserveTimestamps: true, dereference: true })
    return await work(scratch)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

/** Brings a scratch index up to the files on disk, without those that are ignored or that `leaveOut` names. */
export async function snapshot(git: Git, leaveOut?: (file: string) => boolean): Promise<Snapshot> {
  // Latin-1 carries a name's bytes there and back, whatever they are.
  const list = async (...args: string[]): Promise<string[]> => fields((await git.bytes(args)).toString('latin1'))
  const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1')
  const [deleted, changed] = await Promise.all([
    // Unlike `ls-files`, this counts a file as deleted when its folder has become a link.
    list('diff-files', '-z', '--name-only', '--diff-filter=D', '--ignore-submodules=all'),
    list('ls-files', '-z', '--modified', '--others', '--exclude-standard'),
  ])
  const gone = new Set(deleted)
  const present = changed.filter((file) => !gone.has(file) && !leaveOut?.(bytesOf(file).toString()))
  const update = (files: string[], ...how: string[]): unknown =>
    files.length > 0 && git(['update-index', '-z', ...how, '--stdin'], { input: bytesOf(nulSeparated(files)) })
  await update(deleted, '--force-remove')
  const files = present.filter((file) => !file.endsWith('/'))
  await update(files, '--add', '--remove', '--replace')
  const nested = present.filter((file) => file.endsWith('/')).map((file) => bytesOf(file).toString())
  return { tree: await git(['write-tree']), nested }
}
