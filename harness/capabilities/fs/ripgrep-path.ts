import { onDisk } from '#core/own-files'

export async function ripgrepPath(): Promise<string> {
  return onDisk((await import('@vscode/ripgrep')).rgPath)
}
