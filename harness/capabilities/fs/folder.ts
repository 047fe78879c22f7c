export { Folder } from './providers/open.ts'
