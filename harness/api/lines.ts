import type { Readable } from 'node:stream'

/** Splits at LF alone: `readline` also splits at U+2028, which JSON leaves unescaped. A longer line ends the stream. */
export function onLines(stream: Readable, listener: (line: string) => void, maxLength = Infinity): void {
  let partial = ''
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n')
    lines[0] = partial + lines[0]!
    if (lines[0].length > maxLength)
      return void stream.destroy(new Error(`A message is over ${maxLength / 2 ** 20} MB.`))
    partial = lines.pop()!
    for (const line of lines) listener(line)
  })
  stream.on('end', () => partial && listener(partial))
}
