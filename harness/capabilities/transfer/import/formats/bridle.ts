import * as z from 'zod/mini'
import { assertKnownVersion } from '#capabilities/persistence/jsonl-format'
import { checkEvent, type Draft } from '../event-schemas.ts'
import type { Format } from '../job.ts'
import { damaged, type LogBuilder } from '../log-builder.ts'
import { base64, maybe, maybeText, timeOf } from './fields.ts'

const header = z.object({
  version: z.int(),
  id: z.string(),
  cwd: maybeText,
  createdAt: maybe(z.number()),
  parentId: maybeText,
})
const attachment = z.object({ hash: z.string(), base64: z.string() })
const event = z.object({ session: maybeText, seq: z.int(), time: z.unknown(), type: z.string(), data: z.unknown() })

interface Copy {
  log: LogBuilder
  /** From the file's seqs to the log's, which differ once a line is left out. */
  seqs: Map<number, number | undefined>
}

/** An export, a file of the JSON Lines store, or the output of `bridle run --json`. */
export const bridle: Format = {
  recognises: (row) =>
    (row.type === 'session' && row.format === 'bridle') || (typeof row.session === 'string' && 'seq' in row),

  read(file, job) {
    const copies = new Map<string, Copy>()
    const root = (): Copy | undefined => copies.values().next().value

    function start(id: string, recorded: Partial<z.infer<typeof header>>): Copy {
      const parent = copies.get(recorded.parentId!) ?? root()
      return copies.set(id, { log: job.open(recorded, parent?.log), seqs: new Map() }).get(id)!
    }

    /** Points ids and seqs at the copies. No id may lead to a session that was here before. */
    function relink({ type, data }: Draft, { log, seqs }: Copy): boolean {
      const childOf = (id = ''): string | undefined => {
        const child = copies.get(id)?.log
        return child?.summary.parentId === log.id ? child.id : undefined
      }
      if (type === 'session/forked') data.from = copies.get(data.from)?.log.id ?? crypto.randomUUID()
      else if (type === 'job/started') data.childId = childOf(data.childId)
      else if (type === 'workflow/step') return Boolean((data.childId = childOf(data.childId) ?? ''))
      else if (type === 'subagent/started' || type === 'subagent/settled')
        return Boolean((data.id = childOf(data.id) ?? ''))
      else if (type === 'surface/replace')
        for (const edit of data.edits) Object.assign(edit, { from: seqs.get(edit.from), to: seqs.get(edit.to) })
      return true
    }

    return job.each(file, async (row) => {
      if (row.type === 'session') {
        const recorded = header.parse(row)
        assertKnownVersion(recorded.version, file.name)
        if (copies.has(recorded.id)) throw damaged('The session has begun already.')
        start(recorded.id, recorded)
      } else if (row.type === 'attachment') {
        const carried = attachment.parse(row)
        job.cargo.carry(carried.hash, base64(carried.base64))
      } else {
        const { session, seq, type, data, ...rest } = event.parse(row)
        const time = timeOf(rest.time)
        const draft = checkEvent(type, data)
        const copy = session === undefined ? root() : (copies.get(session) ?? start(session, { createdAt: time }))
        if (!copy || copy.seqs.has(seq)) throw damaged('It has no session, or its seq is taken.')
        if (relink(draft, copy)) copy.seqs.set(seq, await copy.log.add(draft.type, draft.data, time))
      }
    })
  },
}
