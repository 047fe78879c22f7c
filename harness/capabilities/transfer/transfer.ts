import type { ExportFormat, ImportResult } from './results.ts'

export interface ImportRequest {
  file: string
  /** What messages call the file. */
  name?: string
  /** The project to put the session in, whatever the log says. */
  cwd?: string
  /** The project to put it in if the folder that the log names is not a project here. */
  fallback?: string
  signal?: AbortSignal
}

export interface Transfer {
  /** A session and its descendants, in pieces, with known secrets masked. */
  export(id: string, format: ExportFormat): AsyncGenerator<string>
  /** Makes new sessions from a log. If it throws, none is left. */
  import(request: ImportRequest): Promise<ImportResult>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    transfer: Transfer
  }
}
