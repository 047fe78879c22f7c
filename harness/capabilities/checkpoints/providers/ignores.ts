import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { entryAt } from '#native-sandbox/paths'

/** Left out even where no `.gitignore` says so. One can bring them back with `!`. */
const USUAL = 'node_modules/\n.venv/\n__pycache__/\n.DS_Store'

/** The patterns of one file, and those that it overrides. */
export interface Rules {
  folder: string
  text: string
  patterns: Ignore
  outer?: Rules
}

const textAt = (file: string): string => (entryAt(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '')

/** Gives the same object for as long as the files behind it say the same, so that listings can be cached by it. */
export class Ignores {
  readonly #known = new Map<string, Rules>()

  #add(outer: Rules | undefined, folder: string, file: string, text = textAt(file)): Rules {
    if (!text && outer) return outer
    const known = this.#known.get(file)
    if (known?.text === text && known.outer === outer) return known
    const patterns = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(text)
    return this.#known.set(file, { folder, text, patterns, outer }).get(file)!
  }

  inside(folder: string, outer: Rules): Rules {
    return this.#add(outer, folder, path.join(folder, '.gitignore'))
  }

  /** What reaches a project from outside: the person's own file, and the repository that it is part of. */
  around(project: string): Rules {
    const above = [project]
    while (!entryAt(path.join(above[0]!, '.git')) && path.dirname(above[0]!) !== above[0])
      above.unshift(path.dirname(above[0]!))
    const [top = project, ...rest] = entryAt(path.join(above[0]!, '.git')) ? above : []
    let rules = this.#add(undefined, project, '', USUAL)
    rules = this.#add(rules, top, path.join(os.homedir(), '.config/git/ignore'))
    rules = this.#add(rules, top, path.join(top, '.git/info/exclude'))
    for (const folder of [top, ...rest].slice(0, -1)) rules = this.inside(folder, rules)
    // A project that its surroundings ignore whole, as a repository of dotfiles does, stands alone.
    return top !== project && isIgnored(rules, project, true) ? this.#add(undefined, project, '', USUAL) : rules
  }

  covers(project: string, relative: string): boolean {
    let [rules, entry] = [this.around(project), project]
    return relative.split('/').some((name, index, names) => {
      rules = this.inside(entry, rules)
      entry = path.join(entry, name)
      return isIgnored(rules, entry, index < names.length - 1)
    })
  }
}

export function isIgnored(rules: Rules | undefined, entry: string, isFolder: boolean): boolean {
  for (; rules; rules = rules.outer) {
    const relative = entry.slice(rules.folder.length + 1).replaceAll(path.sep, '/')
    const { ignored, unignored } = rules.patterns.test(isFolder ? `${relative}/` : relative)
    if (ignored || unignored) return ignored
  }
  return false
}
