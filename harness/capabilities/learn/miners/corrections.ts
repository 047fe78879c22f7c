import { areAlike, likeness } from '../mining/marks.ts'
import { gather, MIN_SESSIONS, sessionsAmong, type Finding, type Miner } from './miner.ts'

const TYPICAL = 0.85

/** What the person says again and again, in whatever words. The note is one of their own sentences. */
export const corrections: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    const sentences = await gather(sessions, breathe, ({ said, startedAt }) =>
      said.map((sentence) => ({ ...sentence, startedAt, mark: String(sentence.marks.toSorted()) })),
    )
    const wordings = [...sentences.values()].sort((a, b) => b.length - a.length)
    const byWord = Map.groupBy(
      wordings.flatMap((same) => same[0]!.marks.map((mark) => ({ mark, same }))),
      ({ mark }) => mark,
    )
    const free = new Set(wordings)
    const proposed: string[][] = []
    for (const seed of free) {
      await breathe()
      const near = new Set(seed[0]!.marks.flatMap((mark) => byWord.get(mark)!.map(({ same }) => same)))
      const group = [...near].filter((same) => free.has(same) && areAlike(seed[0]!.marks, same[0]!.marks))
      const said = group.flat()
      if (sessionsAmong(said) < MIN_SESSIONS) continue
      for (const same of group) free.delete(same)
      const marks = [
        ...Map.groupBy(
          said.flatMap((sentence) => sentence.marks),
          String,
        ),
      ].flatMap(([mark, uses]) => (uses.length * 2 > said.length ? mark : []))
      // The most typical wording and, of those, the latest: the person may have changed their mind.
      const best = said.sort(
        (a, b) => likeness(marks, b.marks) - likeness(marks, a.marks) || b.startedAt - a.startedAt,
      )[0]!
      // They agree in their frame alone, as “don't rename A”, “don't rename B” and “don't rename C” do.
      if (likeness(marks, best.marks) < TYPICAL) continue
      const isWithin = (one: string[], other: string[]): boolean => one.every((mark) => other.includes(mark))
      if (proposed.some((other) => isWithin(marks, other) || isWithin(other, marks))) continue
      proposed.push(marks)
      const { text } = best
      yield { kind: 'note', title: `You keep saying: ${text}`, name: text, marks, text: () => text }
    }
  },
  occurrences: (marks, { said }) => said.flatMap((sentence) => (areAlike(marks, sentence.marks) ? [[sentence]] : [])),
}
