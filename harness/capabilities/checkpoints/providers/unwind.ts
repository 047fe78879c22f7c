import type { Span, Version } from '../events.ts'
import { fileDiff, merge, withoutHunk } from '../line-diff.ts'
import type { FileDiff } from '../results.ts'
import type { Store } from './store.ts'
import { hashOf, modeOf } from './versions.ts'

const NOT_KEPT = 'Its contents are not kept: the file is over the size limit, or its checkpoints were cleaned up'

/** `current` with the spans taken back and all other edits kept, or nothing if the two collide. */
export function unwind(store: Store, spans: Span[], current?: Version): { version?: Version } | undefined {
  let version = current
  for (const { before, after } of spans.toReversed()) {
    if (version === after || version === before) {
      version = before
      continue
    }
    if (!version || !before || !after || [version, before, after].some((each) => modeOf(each) === 'link'))
      return undefined
    const [base, ours, theirs] = [after, version, before].map((each) => store.get(hashOf(each)))
    const merged = base && ours && theirs && merge(base, ours, theirs)
    if (!merged) return undefined
    version = `${modeOf(modeOf(version) === modeOf(after) ? before : version)}:${store.put(merged)}`
  }
  return { version }
}

function sidesOf(store: Store, spans: Span[]): Span & { isMixed: boolean } {
  const { after } = spans.at(-1)!
  const unwound = unwind(store, spans, after)
  return { before: unwound ? unwound.version : spans[0]!.before, after, isMixed: !unwound }
}

export function diffSpans(store: Store, spans: Span[]): FileDiff {
  const { before, after, isMixed } = sidesOf(store, spans)
  const [old, next] = [before, after].map((version) => (version ? store.get(hashOf(version)) : Buffer.alloc(0)))
  if (!old || !next) return { hunks: [], added: 0, removed: 0, note: NOT_KEPT }
  const diff = fileDiff(old, next)
  const [from, to] = [before, after].map((version) => version && modeOf(version))
  const notes = [
    diff.note,
    from && to && from !== to ? `Mode changed from ${from} to ${to}` : (to ?? from) === 'link' && 'A symbolic link',
    isMixed && 'Includes edits that someone else made in between',
  ]
  return { ...diff, note: notes.filter(Boolean).join('. ') || undefined }
}

/** The span that made one hunk of `diffSpans`. */
export function hunkSpan(store: Store, spans: Span[], hunk: number): Span {
  const { before, after } = sidesOf(store, spans)
  const [old, next] = [before, after].map(
    (version) => version && modeOf(version) !== 'link' && store.get(hashOf(version)),
  )
  return { before: old && next ? `${modeOf(after!)}:${store.put(withoutHunk(old, next, hunk))}` : before, after }
}
