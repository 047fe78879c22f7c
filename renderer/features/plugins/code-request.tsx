import { ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { visible } from '#api/approvals'
import type { CodeAnswer, CodeRequest } from '#api/plugins'
import { fromHost, t } from '../../language/translate.ts'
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
        <span className="faint">{lines.length === 1 ? t('1 line') : t('{count} lines', { count: lines.length })}</span>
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
    <Callout
      icon={ShieldAlert}
      tone="danger"
      title={t('Allow the agent to {action}?', { action: fromHost(details.action) })}
    >
      <div className="stack approval">
        <p>
          {t('{consequence} Read all of it first: {files}.', {
            consequence: fromHost(details.consequence),
            files: details.files.map(({ name }) => name).join(', '),
          })}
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
            {t('Run this code')}
          </Button>
          <input
            className="input grow"
            aria-label={t('Comment for the agent')}
            placeholder={t('Or say what to change')}
            value={comment}
            onChange={(event) => setComment(event.target.value)}
          />
          <Button type="submit">{t('Refuse')}</Button>
        </form>
      </div>
    </Callout>
  )
}
