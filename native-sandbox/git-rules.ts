import fs from 'node:fs'
import path from 'node:path'
import { entryAt, realPath } from './paths.ts'

/** The entries of a git folder that name programs to run, or that send git to another folder for them. */
const CONTROL_ENTRIES = ['hooks', 'config', 'config.worktree', 'commondir', 'gitdir']
const CONTROL_PATH =
  /(^|\/)\.git($|\/((modules|worktrees)\/.+\/)?(hooks(\/|$)|(config|config\.worktree|commondir|gitdir)$))/i

export const isGitControlPath = (target: string): boolean => CONTROL_PATH.test(target.replaceAll(path.sep, '/'))

/** A file that git cannot read either says nothing. Opening a pipe left in its place would never return. */
export function textOf(file: string): string {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : ''
  } catch {
    return ''
  }
}

export function foldersIn(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true })
    return entries.filter((entry) => entry.isDirectory()).map((entry) => path.join(folder, entry.name))
  } catch {
    return []
  }
}

function valuesOf(key: string, config: string): string[] {
  const lines = config.matchAll(new RegExp(`(?:^|\\])[ \\t]*${key}[ \\t]*=[ \\t]*(?:"([^"]*)"|([^#;\\n]*))`, 'gim'))
  return [...lines].map((line) => (line[1] ?? line[2]!).trim()).filter(Boolean)
}

/** The nearest folder, from this one up, that has a `.git`. */
export function topOf(folder: string): string {
  return entryAt(path.join(folder, '.git')) || folder === path.dirname(folder) ? folder : topOf(path.dirname(folder))
}

/** A checkout's own git folder, and the one that it shares with the repository's other worktrees. */
export function gitFoldersOf(worktree: string): { own: string; common: string } {
  const named = /^gitdir: (.+)/.exec(textOf(path.join(worktree, '.git')))?.[1]
  const own = realPath(path.resolve(worktree, named ?? '.git'))
  return { own, common: path.resolve(own, textOf(path.join(own, 'commondir')).trim()) }
}

/** Given a linked worktree's git folder and the ref that its HEAD names, if any, says which ref may be written. */
export type BranchPin = (gitFolder: string, head: string) => string

export interface GitPaths {
  /** Hooks, configuration and whatever redirects them. */
  control: string[]
  /** What a commit writes outside the folder, which is a linked worktree, a submodule or part of a repository. */
  store: string[]
}

/** Finds the repository of a folder, its submodules and worktrees, and the repositories directly inside it. */
export function gitPaths(folder: string, userHome: string, pin: BranchPin = () => ''): GitPaths {
  const control = new Set<string>()
  const resolve = (base: string, value: string): string => path.resolve(base, value.replace(/^~(?=\/)/, userHome))

  function addConfig(file: string, worktree: string): void {
    if (control.has(file)) return
    control.add(file)
    const config = textOf(file)
    for (const hooks of valuesOf('hooksPath', config)) {
      // Husky points git at `.husky/_`, whose scripts run their namesakes one folder up.
      control.add(resolve(worktree, hooks.replace(/(?<=\.husky)\/_\/?$/, '')))
    }
    for (const included of valuesOf('path', config)) addConfig(resolve(path.dirname(file), included), worktree)
  }

  function addGitFolder(gitFolder: string, worktree: string): void {
    if (!['HEAD', 'config', 'commondir'].some((name) => entryAt(path.join(gitFolder, name)))) {
      // A submodule named `libs/a` is stored two folders deep.
      for (const inner of foldersIn(gitFolder)) addGitFolder(inner, worktree)
      return
    }
    addConfig(path.join(gitFolder, 'config'), worktree)
    addConfig(path.join(gitFolder, 'config.worktree'), worktree)
    for (const name of CONTROL_ENTRIES) control.add(path.join(gitFolder, name))
    for (const name of ['modules', 'worktrees']) addGitFolder(path.join(gitFolder, name), worktree)
  }

  function addWorktree(worktree: string): { own: string; common: string } | undefined {
    const dotGit = path.join(worktree, '.git')
    const entry = entryAt(dotGit)
    if (!entry || control.has(dotGit)) return undefined
    if (entry.isFile()) control.add(dotGit)
    const { own, common } = gitFoldersOf(worktree)
    if (own === dotGit) addGitFolder(own, worktree)
    if (!entryAt(path.join(own, 'HEAD')) || !entryAt(path.join(common, 'objects'))) return undefined
    if (common !== dotGit) addGitFolder(common, worktree)
    for (const module of valuesOf('path', textOf(path.join(worktree, '.gitmodules')))) {
      if (!module.includes('..') && realPath(path.join(worktree, module)).length > worktree.length) {
        addWorktree(path.join(worktree, module))
      }
    }
    return { own, common }
  }

  const top = topOf(folder)
  const repository = addWorktree(top)
  for (const inner of foldersIn(folder)) addWorktree(inner)
  for (const file of ['.gitconfig', '.config/git/config']) addConfig(path.join(userHome, file), top)
  return { control: [...control], store: repository && top !== userHome ? storeOf(top, repository, pin) : [] }
}

function storeOf(worktree: string, { own, common }: { own: string; common: string }, pin: BranchPin): string[] {
  const dotGit = path.join(worktree, '.git')
  if (own === dotGit) return [own]
  // A `.git` file can name any repository on the machine, so that repository must point back.
  const backLinks = [textOf(path.join(own, 'gitdir')).trim(), ...valuesOf('worktree', textOf(path.join(own, 'config')))]
  if (!backLinks.some((link) => link && [dotGit, worktree].includes(realPath(path.resolve(own, link))))) return []
  if (own === common) return [own]
  if (path.dirname(own) !== path.join(common, 'worktrees')) return []
  // Git replaces a ref by renaming a lock file, so the folder of the branch must be writable.
  const head = ['HEAD', 'rebase-merge/head-name'].map((name) => textOf(path.join(own, name))).join('\n')
  const branch = pin(own, /^(?:ref: )?(refs\/heads\/(?!.*\.\.).+)/m.exec(head)?.[1] ?? '')
  const refs = branch ? [path.dirname(branch), path.join('logs', path.dirname(branch))] : []
  // A command could have made the branch's folder a link to anywhere.
  return [
    own,
    ...['objects', ...refs].map((name) => path.join(common, name)).filter((folder) => realPath(folder) === folder),
  ]
}
