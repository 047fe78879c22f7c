import { ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { visible } from '#api/approvals'
import type { CodeAnswer, CodeRequest } from '#api/plugins'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { CodeLine, useHighlight } from '../../ui/highlight.tsx'
import './plugins.css'

/** Every line, wrapped, with nothing invisible in it. */
function Source({ name, text }: CodeRequest['files'][number]): ReactNode {
  const lines = visible(text).trimEnd().split('\n')
  const tokens = useHighlight(lines.join('\n'), name.endsWith('.yml') ? 'yaml' : 'typescript')
  return (
    <section aria-label={name}>
      <header className="row mono">
        <span className="grow">{name}</span>
        <span className="faint">{lines.length === 1 ? '1 line' : `${lines.length} lines`}</span>
      </header>
      <ol className="code">
        {lines.map((line, index) => (
          <li key={index}>
            <CodeLine text={line} tokens={tokens?.[index]} />
          </li>
        ))}
      </ol>
    </section>
  )
}

export default function CodeRequestCard({
  details,
  answer,
}: {
  details: CodeRequest
  answer(value: CodeAnswer): void
}): ReactNode {
  const [comment, setComment] = useState('')
  return (
    <Callout icon={ShieldAlert} tone="danger" title={`Allow the agent to ${details.action}?`}>
      <div className="stack approval">
        <p>
          {details.consequence} Read all of it first: {details.files.map(({ name }) => name).join(', ')}.
        </p>
        <div className="code-request" tabIndex={0}>
          {details.files.map((file) => (
            <Source key={file.name} {...file} />
          ))}
        </div>
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault()
            answer({ allow: false, comment })
          }}
        >
          <Button variant="danger" onClick={() => answer({ allow: true })}>
            Run this code
          </Button>
          <input
            className="input grow"
            aria-label="Comment for the agent"
            placeholder="Or say what to change"
            value={comment}
            onChange={(event) => setComment(event.target.value)}
          />
          <Button type="submit">Refuse</Button>
        </form>
      </div>
    </Callout>
  )
}
