import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import type { WorktreeRef } from '#core/session/events'
import type { DiffHunk } from '#core/tools/cards'
import { realPath } from '#native-sandbox/paths'
import { denialOf } from '#native-sandbox/policy'
import type { Records, WorktreeRecord } from '../records.ts'
import type { Preview, Resolution } from '../types.ts'
import type { NewWorktree } from '../worktrees.ts'
import { commitOf, snapshot, withIndex } from './checkout.ts'
import { Folders, type Work } from './folders.ts'
import { changedFiles, hunksOf, inTheWay, merge, resolve, writeFiles, type Merge } from './merge.ts'
import { findRepository, gitFolderOf, revision, type Checkout } from './repository.ts'

const LISTED_FILES = 30

function newName(title: string): string {
  const words = title
    .slice(0, 200)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['agent']
  return `${words.slice(0, 4).join('-').slice(0, 28).replace(/-$/, '')}-${randomBytes(3).toString('hex')}`
}

/** Callers take turns: see the plugin. */
export class GitWorktrees {
  readonly #ctx: Context
  readonly #records: Records
  readonly #folders: Folders

  constructor(ctx: Context, records: Records) {
    this.#ctx = ctx
    this.#records = records
    this.#folders = new Folders(ctx, records)
  }

  async create({ project, title, group, parent }: NewWorktree): Promise<WorktreeRef> {
    const { sandbox, subprocess, kernel } = this.#ctx
    if (parent && sandbox.mode(parent) === 'read-only') {
      throw new BridleError('READ_ONLY', 'A worktree adds a branch, and this session is read-only. Go on without one.')
    }
    const repository = await findRepository(subprocess, project)
    const name = newName(title)
    const root = path.join(realPath(kernel.home), 'worktrees', name)
    // The sandbox opens the folder of a branch's ref, so each has a folder to itself.
    const ref = { root, cwd: path.join(root, path.relative(repository.top, project)), branch: `bridle/${name}/work` }
    const from = parent?.session.header.worktree?.branch
    const source = await this.#folders.target({ ...repository, from })
    let start = await this.#folders.head(source)
    if (parent) {
      const policy = sandbox.policy(parent)
      const isHidden = (file: string): boolean => !!denialOf(policy, path.join(source.top, file), 'read')
      const { tree } = await withIndex(source.git, source.index, (git) => snapshot(git, isHidden))
      const isCommitted = tree === (await revision(source.git, `${start}^{tree}`))
      if (!isCommitted)
        start = await commitOf(source.git, tree, 'Start from the uncommitted work of the parent agent', start)
    }
    await this.#folders.add({ ...ref, ...repository, project, group, from, start, base: start })
    return ref
  }

  /** Makes the folder of an agent's worktree again: from its branch if that is left, or else from the project's HEAD. */
  async restore({ id, project, session }: Agent): Promise<void> {
    const ref = session.header.worktree!
    if (existsSync(ref.root)) {
      await mkdir(ref.cwd, { recursive: true })
      return
    }
    const repository = await findRepository(this.#ctx.subprocess, project)
    const known = this.#records.get(ref.branch)
    const source = await this.#folders.target(repository)
    const left = await revision(source.git, `refs/heads/${ref.branch}`)
    const head = await this.#folders.head(source)
    // What was brought back and never committed is not in the new folder, which must not count as deleting it.
    const start = left ? (known?.start ?? left) : head
    await this.#folders.add(
      { sessionId: id, ...known, ...ref, ...repository, project, start, base: start, undo: undefined },
      left,
    )
  }

  /** Links a worktree to its repository again, if that has moved to `project` and is not another clone. */
  async relocate(record: WorktreeRecord, project: string): Promise<void> {
    this.#records.update(record.branch, { project })
    const repository = await findRepository(this.#ctx.subprocess, project)
    if (!existsSync(gitFolderOf({ ...record, ...repository }))) return
    this.#records.update(record.branch, repository)
    const { git } = await this.#folders.target(repository)
    if (existsSync(record.root)) await git(['worktree', 'repair', record.root])
  }

  async preview(branch: string): Promise<Preview> {
    return this.#merging(branch, async (preview) => preview)
  }

  async diff(branch: string, version: string, file: string): Promise<DiffHunk[]> {
    const record = this.#known(branch)
    const [mine, agent, tree] = version.split('.') as [string, string, string]
    const { git } = await this.#folders.target(record, record)
    const hunks = await hunksOf(git, mine, tree, file)
    // Git leaves the person's version of a file that the agent deleted.
    return hunks.length > 0 ? hunks : hunksOf(git, mine, agent, file)
  }

  bringBack(branch: string, version: string, resolutions: Record<string, Resolution> = {}): Promise<void> {
    return this.#merging(branch, async (preview, merged, { git, top }) => {
      const record = this.#known(branch)
      this.#checkIdle(record)
      if (preview.version !== version) {
        throw new BridleError(
          'WORKTREE_CHANGED',
          'The files have changed since this preview. Nothing was written: look again.',
        )
      }
      const after = await resolve(git, merged, resolutions)
      const base = await commitOf((await this.#folders.target(record)).git, merged.agent, 'Brought back', record.base)
      await writeFiles(git, top, merged.mine, after)
      await this.#folders.setBase(record, base, { into: top, before: merged.mine, after, base: record.base })
    })
  }

  async undo(branch: string): Promise<void> {
    const record = this.#known(branch)
    const { undo } = record
    const { git: own, top, index } = await this.#folders.target(record, record)
    if (undo?.into !== top) throw new BridleError('NOTHING_TO_UNDO', 'There is no bring-back to undo.')
    await withIndex(own, index, async (git) => {
      const { mine, tree, conflicts } = await merge(own, undo.after, (await snapshot(git)).tree, undo.before)
      if (conflicts.size > 0) {
        throw new BridleError(
          'CONFLICTS',
          `Undoing would lose later changes to ${[...conflicts.keys()].join(', ')}. Nothing was changed.`,
        )
      }
      await writeFiles(git, top, mine, tree)
    })
    await this.#folders.setBase(record, undo.base)
  }

  async remove(branch: string, discard?: string): Promise<void> {
    const record = this.#known(branch)
    this.#checkIdle(record)
    const { files, commits, nested, version } = await this.preview(branch)
    if (files.length + commits + nested.length > 0 && discard !== version) {
      throw new BridleError(
        'HOLDS_WORK',
        `${branch} holds work that is nowhere else. Look at it again before removing it.`,
      )
    }
    // This ends their servers and terminals.
    await Promise.all(this.#agentsIn(record).map((agent) => agent.dispose()))
    await this.#folders.erase(record)
  }

  /** The one removal that no one is asked about. Returns the work that prevents it. */
  async removeIfUntouched(branch: string): Promise<Work | undefined> {
    const record = this.#known(branch)
    const work = await this.#folders.work(record)
    const original = await revision((await this.#folders.target(record)).git, `${record.start}^{tree}`)
    if (work.tree !== original || work.commits + work.nested.length > 0) return work
    if (this.#agentsIn(record).some((agent) => agent.busy)) return work
    await this.#folders.erase(record)
    return undefined
  }

  async handOver(branch: string): Promise<string> {
    const work = await this.removeIfUntouched(branch)
    if (!work) return 'It changed no file, so its worktree was removed.'
    const record = this.#known(branch)
    const { git } = await this.#folders.target(record)
    const files = await changedFiles(git, { mine: record.base, tree: work.tree, conflicts: new Map() })
    const names = files.slice(0, LISTED_FILES).map((file) => file.path)
    const more = files.length > names.length ? ` and ${files.length - names.length} more` : ''
    const diff = `git diff-tree -p --binary ${record.base.slice(0, 12)} ${work.tree.slice(0, 12)}`
    return (
      `Its changes (${names.join(', ') || 'none'}${more}) are in the worktree of branch ${branch}, not in your folder. ` +
      `\`${diff}\` shows them, and \`${diff} | git apply\` takes them, all or nothing. The person can also bring them back from the window.`
    )
  }

  #known(branch: string): WorktreeRecord {
    const record = this.#records.get(branch)
    if (!record) throw new BridleError('NO_WORKTREE', 'This worktree has been removed.')
    return record
  }

  #agentsIn({ branch }: WorktreeRecord): Agent[] {
    return this.#ctx.agents.list().filter(({ session }) => session.header.worktree?.branch === branch)
  }

  #checkIdle(record: WorktreeRecord): void {
    const isElsewhere =
      this.#ctx.store.summary(record.sessionId ?? '')?.status === 'running' && !this.#ctx.agents.get(record.sessionId!)
    if (isElsewhere || this.#agentsIn(record).some((agent) => agent.busy)) {
      throw new BridleError('AGENT_BUSY', 'An agent is working in this worktree. Wait for it, or stop it first.')
    }
  }

  /** `step` gets a git whose scratch index matches the files that the work would go to. */
  async #merging<T>(
    branch: string,
    step: (preview: Preview, merged: Merge, target: Checkout) => Promise<T>,
  ): Promise<T> {
    const record = this.#known(branch)
    const [work, target] = await Promise.all([this.#folders.work(record), this.#folders.target(record, record)])
    return withIndex(target.git, target.index, async (git) => {
      const [base, { tree: mine }] = await Promise.all([revision(git, `${record.base}^{tree}`), snapshot(git)])
      const merged = await merge(target.git, base, mine, work.tree)
      const files = await changedFiles(git, merged)
      const { commits, nested } = work
      const preview: Preview = {
        into: target.top,
        files,
        inTheWay: await inTheWay(git, target.top, files),
        commits,
        nested,
        version: [mine, work.tree, merged.tree, commits, nested.length].join('.'),
        undoable: record.undo?.into === target.top,
      }
      return step(preview, merged, { ...target, git })
    })
  }
}
