import { hash } from 'node:crypto'

const ALIKE = 0.6
/** Starts the mark of a word that names one thing, such as a file. */
export const NAME = '_'

/** A mark stands for a command, a file or a word, so that a decision can be kept without any text of a session. */
export const markOf = (text: string): string => hash('sha256', text).slice(0, 10)

/** From 0 to 1 (Dice's coefficient). Two things that name different names are not alike at all. */
export function likeness(one: string[], other: string[]): number {
  const shared = one.filter((mark) => other.includes(mark))
  const differsInName = [...one, ...other].some((mark) => mark.startsWith(NAME) && !shared.includes(mark))
  return differsInName ? 0 : (2 * shared.length) / (one.length + other.length)
}

export const areAlike = (one: string[], other: string[]): boolean => likeness(one, other) >= ALIKE
