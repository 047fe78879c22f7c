import { Fragment, useMemo, type ReactNode } from 'react'
import { CodeLine, useHighlight } from './highlight.tsx'
import { Lines } from './lines.tsx'

/** Up to here code is coloured as a whole, so a comment or string of many lines comes out right. */
const WHOLE_LINES = 120

function Coloured({ lines, language }: { lines: string[]; language?: string }): ReactNode {
  const tokens = useHighlight(lines.join('\n'), language)
  return lines.map((text, index) => (
    <Fragment key={index}>
      <CodeLine text={text} tokens={tokens?.[index]} />
      {'\n'}
    </Fragment>
  ))
}

export function Code({ text, language }: { text: string; language?: string }): ReactNode {
  const lines = useMemo(() => text.split(/\r?\n/), [text])
  return (
    <div className="code" tabIndex={0}>
      {lines.length <= WHOLE_LINES ? (
        <Coloured lines={lines} language={language} />
      ) : (
        <Lines lines={lines} language={language} View={Coloured} />
      )}
    </div>
  )
}
