import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { stringify } from 'yaml'
import * as z from 'zod/mini'
import { fileOf, fromYaml, locate, readText } from '../files.ts'
import { KINDS, PATTERNS, type Kind } from '../results.ts'

const LEDGER = '.bridle/learned.yml'
const MAX_BYTES = 200_000
const HEADING = '# What was accepted in Insights or with `bridle learn`, so that Bridle can check whether it helps.\n'

const Entry = z.object({
  id: z.string().check(z.regex(/^[a-z\d-]{1,64}$/)),
  kind: z.enum(Object.keys(KINDS) as Kind[]),
  pattern: z.enum(PATTERNS),
  title: z.string(),
  accepted: z.iso.datetime({ offset: true }),
  marks: z.pipe(
    z.string(),
    z.transform((marks) => marks.split(' ')),
  ),
})
export type Entry = z.infer<typeof Entry>

/** Those whose file is still there: deleting it removes the item. */
export function readLedger(project: string): Entry[] {
  if (!existsSync(path.join(project, LEDGER))) return []
  const entries = fromYaml(readText(project, LEDGER, MAX_BYTES), z.array(Entry), LEDGER)
  return entries.filter(({ kind, id }) => existsSync(path.join(project, fileOf(kind, id))))
}

/** With no text, deletes the file. */
export function writeText(project: string, file: string, text?: string): void {
  const target = locate(project, file)
  if (text === undefined) return rmSync(target, { force: true })
  const draft = `${target}.${crypto.randomUUID()}`
  mkdirSync(path.dirname(target), { recursive: true })
  writeFileSync(draft, `${text.trim()}\n`)
  renameSync(draft, target)
}

export function writeLedger(project: string, entries: Entry[]): void {
  const rows = entries.map((entry) => ({ ...entry, marks: entry.marks.join(' ') }))
  writeText(project, LEDGER, rows.length > 0 ? HEADING + stringify(rows, { lineWidth: 0 }) : undefined)
}
