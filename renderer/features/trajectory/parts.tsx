import { useMemo, useState, type ReactNode } from 'react'
import { Code } from '../../ui/code.tsx'
import { DisclosureLine } from '../chat/conversation/disclosure.tsx'

/** Figures side by side, each under its name. One with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined && value !== false)
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

/** Its content is drawn only once it is opened. */
export function Fold({ name, line, children }: { name: string; line?: string; children: () => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <div>
      <DisclosureLine open={open} toggle={() => setOpen(!open)}>
        <span className="chat-line-name">{name}</span>
        <span className="truncate faint">{line}</span>
      </DisclosureLine>
      {open && <div className="inspector-fold">{children()}</div>}
    </div>
  )
}

/** Indented, if it is JSON at all: a model's arguments need not be. */
export function Json({ text }: { text: string }): ReactNode {
  const indented = useMemo(() => {
    try {
      return JSON.stringify(JSON.parse(text), undefined, 2)
    } catch {
      return text
    }
  }, [text])
  return (
    <div className="tool-body">
      <Code text={indented} language="json" />
    </div>
  )
}
