import { renameSync, writeFileSync } from 'node:fs'

/** Whole or not at all, even if the power goes. */
export function replaceFile(file: string, text: string, mode: number): void {
  const draft = `${file}.${process.pid}.tmp`
  writeFileSync(draft, text, { mode, flush: true })
  renameSync(draft, file)
}
