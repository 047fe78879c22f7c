export interface ServerStatus {
  name: string
  extensions: string[]
  state: 'found' | 'missing' | 'off'
}
