import path from 'node:path'

/** Where the packaged app keeps a file that a program, a worker or a copy needs to find on the disk. */
export const onDisk = (file: string): string => file.replace(/app\.asar(?=[\\/])/, '$&.unpacked')

/** The worker `name` of the module `from`: beside it as source, and an entry of the CLI's bundle once built. */
export function workerFile(from: string, name: string): string {
  return onDisk(path.join(from, from.endsWith('.ts') ? `../${name}.ts` : `../../cli/${name}.js`))
}
