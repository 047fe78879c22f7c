import fs from 'node:fs'
import path from 'node:path'

/** The first of these folders that holds the program. */
export function findProgram(name: string, searchPath = ''): string | undefined {
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder))
  return folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file))
}

/** A helper that `scripts/build-launcher.ts` built. The source and each bundle lie at different depths beside it. */
export function builtHelper(name: string, within = 'dist/launcher'): string | undefined {
  for (let folder = import.meta.dirname; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (!fs.existsSync(path.join(folder, 'package.json'))) continue
    // A program cannot be run from inside Electron's archive.
    const file = path.join(folder.replace(/\.asar$/, '.asar.unpacked'), within, name)
    if (fs.existsSync(file)) return file
  }
  return undefined
}
