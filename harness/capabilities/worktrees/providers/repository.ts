import { existsSync, mkdirSync } from 'node:fs'
import path from 'node:path'
import { openGit, type Git } from '#capabilities/git/git'
import type { Subprocess } from '#capabilities/subprocess/subprocess'
import { BridleError, describeError } from '#core/errors'
import { isInside, realPath } from '#native-sandbox/paths'
import type { WorktreeRecord } from '../records.ts'

export interface Checkout {
  top: string
  index: string
  git: Git
}

export const nameOf = (branch: string): string => branch.split('/')[1]!
export const gitFolderOf = ({ common, root }: WorktreeRecord): string =>
  path.join(common, 'worktrees', path.basename(root))
/** Holds what a preview reads of the person's files, which an agent could otherwise read from the repository. */
export const privateObjectsOf = ({ root }: WorktreeRecord): string => `${root}.objects`
/** Keeps `base` from being pruned. */
export const baseRefOf = (branch: string): string => `refs/bridle/${nameOf(branch)}`

export async function findRepository(
  subprocess: Subprocess,
  project: string,
): Promise<{ top: string; common: string }> {
  const git = await openGit(subprocess, project)
  const found = await git(['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir']).catch(
    (error) => {
      if (!describeError(error).message.includes('not a git repository')) throw error
      throw new BridleError(
        'NO_REPOSITORY',
        `A worktree needs git, and ${project} is in no repository. Run \`git init\` there, and commit.`,
      )
    },
  )
  const [top, common] = found.split('\n').map(realPath) as [string, string]
  if (!isInside(top, project))
    throw new BridleError('NO_REPOSITORY', `The repository of ${project} keeps its files in ${top}.`)
  return { top, common }
}

/** The project's own checkout, or the worktree `inside`. With `privateTo`, new objects stay out of the repository. */
export async function openCheckout(
  subprocess: Subprocess,
  { top: projectTop, inside, privateTo }: { top: string; inside?: WorktreeRecord; privateTo?: WorktreeRecord },
): Promise<Checkout> {
  const top = inside?.root ?? projectTop
  if (!existsSync(top)) throw new BridleError('NO_FOLDER', `${top} is no longer there.`)
  if (privateTo) mkdirSync(privateObjectsOf(privateTo), { recursive: true })
  const git = await openGit(subprocess, top, {
    // What the worktree's own files say of its repository is not asked.
    ...(inside && { GIT_DIR: gitFolderOf(inside), GIT_COMMON_DIR: inside.common, GIT_WORK_TREE: top }),
    ...(privateTo && {
      GIT_OBJECT_DIRECTORY: privateObjectsOf(privateTo),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(privateTo.common, 'objects')),
    }),
  })
  const gitFolder = inside ? gitFolderOf(inside) : await git(['rev-parse', '--absolute-git-dir'])
  return { top, git, index: path.join(gitFolder, 'index') }
}

export const revision = (git: Git, name: string): Promise<string> =>
  git(['rev-parse', '-q', '--verify', name], { allow: [1] })
