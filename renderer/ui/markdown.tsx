import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked'
import { createElement, Fragment, memo, type ReactNode } from 'react'
import { t } from '../language/translate.ts'
import { CopyButton } from './button.tsx'
import { Code } from './code.tsx'
import { Prose } from './prose.tsx'
import './markdown.css'

/** No one writes such a line or such nesting for a reader, and parsing them could stall the window. */
const MAX_LINE_CHARS = 10_000
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){40}/

/** Only a lone character reference is ever parsed, so no markup can come of it. */
function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent,
  )
}

/** Anything but an http or https address is shown as plain text. */
export function ExternalLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[], key: number): ReactNode => (
    <tr key={key}>
      {cells.map((cell, column) =>
        createElement(
          cell.header ? 'th' : 'td',
          { key: column, style: { textAlign: cell.align ?? 'left' } },
          all(cell.tokens),
        ),
      )}
    </tr>
  )
  return (
    <div className="markdown-table" tabIndex={0}>
      <table>
        <thead>{row(header, 0)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  )
}

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'space':
    case 'def':
      return null
    case 'text':
      return token.tokens ? all(token.tokens) : decodeEntities(token.text)
    case 'escape':
      return token.text
    case 'html':
      if (/^<br ?\/?>$/i.test(token.text)) return <br />
      return token.block ? <p className="markdown-source">{token.text.trimEnd()}</p> : token.text
    case 'paragraph':
      return <p>{all(token.tokens)}</p>
    case 'heading':
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, all(token.tokens))
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, null, all(token.tokens))
    case 'br':
    case 'hr':
      return createElement(token.type)
    case 'codespan':
      return <code>{token.text}</code>
    case 'code':
      return (
        <div className="markdown-code">
          <Code text={token.text} language={token.lang?.split(/\s/)[0]?.toLowerCase()} />
          <CopyButton text={token.text} label={t('Copy code')} />
        </div>
      )
    case 'link':
      return <ExternalLink href={token.href}>{all(token.tokens)}</ExternalLink>
    case 'image':
      // Loading it would tell its host whatever the model put in the address.
      return <ExternalLink href={token.href}>{t('Image: {text}', { text: token.text || token.href })}</ExternalLink>
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>
    case 'list_item':
      return <li>{all(token.tokens)}</li>
    case 'checkbox':
      return (
        <input
          type="checkbox"
          checked={token.checked}
          disabled
          aria-label={token.checked ? t('Done') : t('Not done')}
        />
      )
    case 'table':
      return table(token)
  }
}

function all(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{one(token as MarkedToken)}</Fragment>)
}

/** Builds elements from tokens and never from HTML: raw HTML stays text, and images are links. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (text.split('\n').some((line) => line.length > MAX_LINE_CHARS || TOO_DEEP.test(line))) return <Prose text={text} />
  return <div className="markdown">{all(Lexer.lex(text, { gfm: true, breaks: true }))}</div>
})
