import { createContext, memo, use, useEffect, useRef, useState, type ReactNode } from 'react'
import './code.css'

const PAGE_LINES = 40

/** What Find is after, in lower case. The first page that has it is drawn, however far it is from the screen. */
export const Sought = createContext('')

type Text = string | { text?: string }

interface PageProps<Line> {
  lines: Line[]
  language?: string
  View(props: { lines: Line[]; language?: string }): ReactNode
}

/** Holds its height, and has content only while it is near the screen. */
function LazyPage<Line>({ lines, language, View, eager }: PageProps<Line> & { eager: boolean }): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const [near, setNear] = useState(eager)
  useEffect(() => {
    const margins = { rootMargin: '300px', scrollMargin: '300px' }
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)!.isIntersecting), margins)
    observer.observe(element.current!)
    return () => observer.disconnect()
  }, [])
  return (
    <div ref={element} className="code-page" style={{ height: `calc(${lines.length} * var(--line))` }}>
      {(near || eager) && <View lines={lines} language={language} />}
    </div>
  )
}

const Page = memo(
  LazyPage,
  (before, after) =>
    before.language === after.language &&
    before.eager === after.eager &&
    before.lines.length === after.lines.length &&
    before.lines.every((line, index) => line === after.lines[index]),
) as typeof LazyPage

/** Any number of unwrapped lines, drawn a page at a time inside whatever scrolls them. */
export function Lines<Line extends Text>({ lines, ...rest }: PageProps<Line>): ReactNode {
  const sought = use(Sought)
  const has = (line: Text): unknown => (typeof line === 'string' ? line : line.text)?.toLowerCase().includes(sought)
  const eager = Math.floor(Math.max(0, lines.findIndex(has)) / PAGE_LINES)
  return Array.from({ length: Math.ceil(lines.length / PAGE_LINES) }, (_, page) => (
    <Page key={page} lines={lines.slice(page * PAGE_LINES, (page + 1) * PAGE_LINES)} eager={page === eager} {...rest} />
  ))
}
