import { Fragment, useRef, type ReactNode } from 'react'
import type { ToolItem } from '#api/conversation'
import type { SearchHit } from '#api/log'
import { Code } from '../../../ui/code.tsx'
import { DiffView, FileView } from '../../../ui/diff-view.tsx'
import { Lines } from '../../../ui/lines.tsx'
import { ExternalLink } from '../../../ui/markdown.tsx'
import { Prose } from '../../../ui/prose.tsx'
import { Attachments, typedText } from './content.tsx'
import { useFollow } from './use-follow.ts'

// oxlint-disable-next-line no-control-regex -- these are the terminal's colour, cursor and title sequences
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g

/** What a terminal would be left showing: no escapes, and of a line that redraws itself only the last state. */
export function plainOutput(text: string): string {
  const lines = text.replace(ESCAPES, '').trimEnd().split(/\r*\n/)
  return lines.map((line) => line.slice(line.lastIndexOf('\r') + 1)).join('\n')
}

function LiveOutput({ text }: { text: string }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  useFollow(scroller, true)
  return (
    <div ref={scroller} className="tool-live">
      <Code text={plainOutput(text)} />
    </div>
  )
}

function Hits({ lines }: { lines: SearchHit[] }): ReactNode {
  return lines.map(({ path, line, text }, index) => (
    <div key={index}>
      <span className="tool-hit">{line === undefined ? path : `${path}:${line}`}</span> {text?.trim()}
    </div>
  ))
}

/** The model wrote them, so they are not always an object, or even JSON. */
function parseArguments(json: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(json) as object) }
  } catch {
    return json ? { arguments: json } : {}
  }
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return value.map(describe).join('\n')
  if (typeof value !== 'object' || value === null) return String(value)
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${describe(inner)}`)
    .join(', ')
}

/** An argument named `code` or `script` is shown as a program. */
function Arguments({ json }: { json: string }): ReactNode {
  const { code, script, ...named } = parseArguments(json)
  const program = code ?? script
  return (
    <>
      {program !== undefined && <Code text={describe(program)} language={describe(named.language ?? 'typescript')} />}
      <dl className="tool-arguments">
        {Object.entries(named).map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name.replaceAll('_', ' ')}</dt>
            <dd>
              <Prose text={describe(value)} />
            </dd>
          </Fragment>
        ))}
      </dl>
    </>
  )
}

function details({ card, title, result, arguments: json }: ToolItem, output?: string): ReactNode {
  const view = result?.view
  const text = typedText(result?.content ?? [])
  if (card === 'terminal') {
    return (
      <>
        <div className="tool-command">
          <Prose text={describe(parseArguments(json).command ?? title)} />
        </div>
        {result ? <Code text={plainOutput(text)} /> : output && <LiveOutput text={output} />}
      </>
    )
  }
  if (view?.card === 'diff' && view.hunks.length > 0) return <DiffView path={view.path} hunks={view.hunks} />
  if (view?.card === 'read') {
    const lines = text.split('\n').flatMap((line) => /^ *\d+\t(.*)/.exec(line)?.[1] ?? [])
    if (lines.length > 0) return <FileView path={view.path} firstLine={view.firstLine} lines={lines} />
  }
  if (view?.card === 'search' && view.hits.length > 0) {
    return (
      <div className="code" tabIndex={0}>
        <Lines lines={view.hits} View={Hits} />
      </div>
    )
  }
  return (
    <>
      {view?.card === 'web' ? (
        <p className="tool-command truncate">
          <ExternalLink href={view.url}>{view.url}</ExternalLink>
        </p>
      ) : (
        <Arguments json={json} />
      )}
      {text ? <Prose text={text} /> : output && <LiveOutput text={output} />}
    </>
  )
}

export function ToolBody({ item, output }: { item: ToolItem; output?: string }): ReactNode {
  return (
    <div className="tool-body">
      {details(item, output)}
      <Attachments content={item.result?.content ?? []} />
    </div>
  )
}
