import type { ReactNode } from 'react'
import { splitMarkdown } from '#api/split-markdown'

/** Plain wrapped text of any length: the browser lays out only the parts that are in view. */
export function Prose({ text }: { text: string }): ReactNode {
  const parts = splitMarkdown(text)
  return (
    <div className="prose" tabIndex={parts.length > 1 ? 0 : undefined}>
      {parts.length === 1 ? text : parts.map((part, index) => <div key={index}>{part}</div>)}
    </div>
  )
}
