import type { ReactNode } from 'react'
import './markdown.css'

/** Up to 60 lines, or a piece of one very long line. */
const PART = /(?:[^\n]{0,2000}\n){1,60}|[^\n]{1,2000}/gu

/** Plain wrapped text of any length: the browser lays out only the parts that are in view. */
export function Prose({ text }: { text: string }): ReactNode {
  if (text.length <= 4000) return <div className="prose">{text}</div>
  return (
    <div className="prose">
      {text.match(PART)?.map((part, index) => (
        <div key={index}>{part}</div>
      ))}
    </div>
  )
}
