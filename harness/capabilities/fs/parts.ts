// What another file provider shares with the local one.
export { gate } from './providers/gate.ts'
export { chunksOf, Folder } from './providers/open.ts'
export { ripgrep } from './providers/ripgrep.ts'
export { createFile, recover, replaceFile } from './providers/store.ts'
