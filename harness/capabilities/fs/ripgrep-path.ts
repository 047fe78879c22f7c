/** In the packaged app the program lies beside the archive, since nothing inside one can be run. */
export async function ripgrepPath(): Promise<string> {
  const { rgPath } = await import('@vscode/ripgrep')
  return rgPath.replace(/app\.asar(?=[\\/])/, '$&.unpacked')
}
