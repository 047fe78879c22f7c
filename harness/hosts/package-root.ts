import path from 'node:path'

/** Holds `resources/` and `dist/`. This file is two folders below it as source, and so is every bundle. */
export const packageRoot = path.resolve(import.meta.dirname, '../..')
