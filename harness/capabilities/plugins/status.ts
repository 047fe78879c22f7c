/** What the window shares with plugins' UI. */
export const UI_IMPORTS = ['bridle/ui', 'react', 'react/jsx-runtime', 'lucide-react'] as const

export interface UiBundle {
  css: string
  /** The entry first. `links` gives the index of each file that a module imports. */
  modules: { links: Record<string, number>; run(require: (name: string) => unknown, exports: object): void }[]
}

/** Why a row is not running as its files say. */
export interface Holdup {
  /** As a patch addresses it. Absent if a whole file is at fault. */
  id?: string
  kind: 'failed' | 'waiting' | 'restart'
  message: string
}

export interface PluginStatus {
  holdups: Holdup[]
  ui: { id: string; script: string }[]
}

export interface RowInfo {
  /** As a patch addresses it. */
  id: string
  plugin: string
  builtIn: boolean
  disabled: boolean
  config?: unknown
  /** The JSON Schema of its config, if it takes one and could be loaded. */
  schema?: Record<string, unknown>
  /** The name of the file that first set the row. */
  origin: string
}

export interface TreeInfo {
  kind: 'profile' | 'preset'
  name: string
  description?: string
  rows: RowInfo[]
}
