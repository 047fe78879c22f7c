import { useEffect, useState, type ReactNode } from 'react'
import type { HighlightRequest, Token } from './highlight.worker.ts'
import './code.css'

/** Longer text is generated or minified, and colour would not help anyone read it. */
const MAX_CHARS = 40_000

const waiting = new Map<number, (lines?: Token[][]) => void>()
let worker: Worker | undefined
let lastId = 0

/** The grammars load on first use, and run off the window's thread. */
function startWorker(): Worker {
  const started = new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' })
  started.addEventListener('message', ({ data }: MessageEvent<{ id: number; lines?: Token[][] }>) => {
    waiting.get(data.id)?.(data.lines)
    waiting.delete(data.id)
  })
  return started
}

export function languageOf(path: string): string {
  return path
    .split(/[./\\]/)
    .at(-1)!
    .toLowerCase()
}

/** Tokens for each line, once they are ready. While `code` grows they may lag behind it: `CodeLine` allows for that. */
export function useHighlight(code: string, language: string | undefined): Token[][] | undefined {
  const [lines, setLines] = useState<Token[][]>()
  useEffect(() => {
    if (!language || code.length > MAX_CHARS) return undefined
    const id = ++lastId
    waiting.set(id, setLines)
    worker ??= startWorker()
    worker.postMessage({ id, code, language } satisfies HighlightRequest)
    return () => void waiting.delete(id)
  }, [code, language])
  return lines
}

/** Always shows exactly `text`; tokens colour as much of it as they match. */
export function CodeLine({ text, tokens = [] }: { text: string; tokens?: Token[] }): ReactNode {
  const coloured = tokens.map(([part]) => part).join('')
  if (!text.startsWith(coloured)) return text
  return (
    <>
      {tokens.map(([part, className], index) =>
        className ? (
          <span key={index} className={className}>
            {part}
          </span>
        ) : (
          part
        ),
      )}
      {text.slice(coloured.length)}
    </>
  )
}
