import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { parse } from 'yaml'
import * as z from 'zod/mini'
import type { Rule } from '#capabilities/approvals/events'
import { BridleError, describeError } from '#core/errors'
import { validate } from '#core/validate'
import { realPath } from '#native-sandbox/paths'
import { KINDS, type Kind } from './results.ts'

export const MAX_ITEM_BYTES = 20_000
const MAX_OF_A_KIND = 200

export interface Learned {
  notes: string[]
  programs: Map<string, string>
  rules: Rule[]
  /** Names, or the starts of names followed by `*`. */
  toolsOff: string[]
  /** Why a file has no effect. */
  problems: string[]
}

const word = z.string().check(z.minLength(1))
const RuleFile = z.strictObject({
  need: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('network') }),
    z.strictObject({ kind: z.literal('host'), origin: word, private: z.optional(z.literal(true)) }),
    z.strictObject({ kind: z.literal('call'), reason: z.optional(z.string()) }),
    z.strictObject({
      kind: z.literal('path'),
      path: word.check(z.refine((value) => path.isAbsolute(value), 'must be absolute')),
      access: z.enum(['read', 'write']),
    }),
  ]),
  tool: z.optional(word),
  prefix: z.optional(z.array(word).check(z.minLength(1))),
  exact: z.optional(z.strictObject({ script: word, cwd: z.string() })),
})

export function fromYaml<T>(text: string, schema: z.ZodMiniType<T>, file: string): T {
  let value: unknown
  try {
    value = parse(text)
  } catch (cause) {
    throw new BridleError('BAD_CONFIG', `${file}: ${describeError(cause).message}`, { cause })
  }
  return validate(schema, value ?? [], 'BAD_CONFIG', file)
}

export const canHoldRule = (rule: Rule): boolean => RuleFile.safeParse(rule).success
export const parseRule = (text: string, file: string): Rule => fromYaml(text, RuleFile, file)
export const parseToolsOff = (text: string, file: string): string[] => fromYaml(text, z.array(word), file)
export const fileOf = (kind: Kind, id: string): string => KINDS[kind].file.replace('*', () => id)
export const tidy = (text: string): string => text.replaceAll(/\r\n?/g, '\n').trim()

/** The key in Bridle's state which says that the person accepted this very rule here. */
export const consentKey = (project: string, text: string): string =>
  `learn-rule:${project}:${createHash('sha256').update(tidy(text)).digest('hex')}`

/** A cloned project chooses these files, and a link could make Bridle read or write anything. */
export function locate(project: string, file: string): string {
  const target = path.join(project, file)
  if (realPath(target) === target) return target
  throw new BridleError('BAD_CONFIG', `${file} is a link, or is in one. Make it a plain file of the project.`)
}

export function readText(project: string, file: string, maxBytes = MAX_ITEM_BYTES): string {
  const target = locate(project, file)
  const stats = statSync(target)
  if (stats.isFile() && stats.size <= maxBytes) return tidy(new TextDecoder().decode(readFileSync(target)))
  throw new BridleError('BAD_CONFIG', `${file} must be a file of at most ${maxBytes / 1000} KB.`)
}

/** Skills are left to their own capability. */
export function readLearned(project: string, mayGrant: (ruleText: string) => boolean): Learned {
  const learned: Learned = { notes: [], programs: new Map(), rules: [], toolsOff: [], problems: [] }
  function tolerate(work: () => unknown): void {
    try {
      work()
    } catch (error) {
      learned.problems.push(describeError(error).message)
    }
  }
  function each(kind: Kind, take: (text: string, file: string) => unknown): void {
    const { dir, ext } = path.posix.parse(KINDS[kind].file)
    if (!existsSync(path.join(project, dir))) return
    tolerate(() => {
      const names = readdirSync(locate(project, dir)).filter((name) => name.toLowerCase().endsWith(ext))
      const files = names.sort().map((name) => `${dir}/${name}`)
      for (const file of files.slice(0, MAX_OF_A_KIND)) tolerate(() => take(readText(project, file), file))
      if (files.length > MAX_OF_A_KIND)
        learned.problems.push(`Only the first ${MAX_OF_A_KIND} files in ${dir} are used.`)
    })
  }
  each('note', (text) => text && learned.notes.push(text))
  each('program', (text, file) => learned.programs.set(path.parse(file).name, text))
  each('tool-off', (text, file) => learned.toolsOff.push(...parseToolsOff(text, file)))
  each('rule', (text, file) => {
    if (!mayGrant(text))
      throw new Error(`${file} was not accepted on this machine, so it waits until you trust the project.`)
    learned.rules.push(parseRule(text, file))
  })
  return learned
}
