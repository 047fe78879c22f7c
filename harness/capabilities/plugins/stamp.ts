import { existsSync, readdirSync, statSync } from 'node:fs'
import path from 'node:path'

/** Differs once the file has been written, replaced, made or removed. */
export function stampOf(file: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(file, { bigint: true, throwIfNoEntry: false }) ?? {}
    return `${ino} ${size} ${ctimeNs}`
  } catch {
    return 'unreadable'
  }
}

export function filesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : []
  } catch {
    return []
  }
}
