import { ShieldQuestionMark } from 'lucide-react'
import { useState, type MouseEvent, type ReactNode } from 'react'
import { describeNeed, visible, type ApprovalAnswer, type ApprovalDetails } from '#api/approvals'
import { fromHost, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { DiffView } from '../../ui/diff-view.tsx'
import { RuleText } from './rule-text.tsx'

const asText = (value: unknown): string => visible(typeof value === 'string' ? value : JSON.stringify(value, null, 2))

const signed = (sign: string, text: unknown): string[] =>
  typeof text === 'string'
    ? text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((line) => sign + visible(line))
    : []

/** All that the call would do. Nothing is cut: what is long scrolls. */
function CallPreview({ details: { card, tool, title, input } }: { details: ApprovalDetails }): ReactNode {
  const args = input as Record<string, unknown>
  const lines =
    card === 'diff' ? [...signed('-', args.old_string), ...signed('+', args.new_string ?? args.content)] : []
  if (lines.length > 0) {
    return (
      <div className="approval-change">
        <div className="mono">
          {args.replace_all
            ? t('{tool} {file} (every match)', { tool, file: visible(title) })
            : `${tool} ${visible(title)}`}
        </div>
        <DiffView path={title} hunks={[{ oldStart: 1, newStart: 1, lines }]} />
      </div>
    )
  }
  const shown = Object.entries(args).filter(([name]) => name !== 'request' && name !== 'access_reason')
  const others = shown.filter(([, value]) => value !== title && (card !== 'terminal' || typeof value === 'string'))
  return (
    <pre className="approval-call mono" tabIndex={0}>
      {card === 'terminal' ? visible(title) : `${tool} ${visible(title)}`}
      {others.map(([name, value]) => (
        <span key={name} className="faint">{`\n${visible(name)}: ${asText(value)}`}</span>
      ))}
    </pre>
  )
}

function headline({ needs, card, tool }: ApprovalDetails): string {
  const wider = needs.filter((need) => need.kind !== 'call').map((need) => fromHost(describeNeed(need)))
  if (wider.length > 0)
    return t('Allow the agent to {action}?', {
      action: wider.reduce((first, second) => t('{first} and {second}', { first, second })),
    })
  if (card === 'terminal') return t('Allow the agent to run a command?')
  return card === 'diff' ? t('Allow the agent to change a file?') : t('Allow the agent to use {tool}?', { tool })
}

export function ApprovalCard({
  details,
  answer,
}: {
  details: ApprovalDetails
  answer(value: ApprovalAnswer): void
}): ReactNode {
  const [comment, setComment] = useState('')
  const { needs, rules } = details
  const allow =
    (scope: 'once' | 'session' | 'project') =>
    (event: MouseEvent): void => {
      // The next request appears under the pointer, and the second half of a double click must not allow it.
      if (event.detail < 2) answer({ allow: scope })
    }
  return (
    <Callout icon={ShieldQuestionMark} tone="warn" title={headline(details)}>
      <div className="stack approval">
        <p>{visible([...new Set(needs.map(({ reason }) => fromHost(reason)))].join(' '))}</p>
        <CallPreview details={details} />
        <div className="row">
          <Button variant="primary" onClick={allow('once')}>
            {t('Allow once')}
          </Button>
          {rules.length > 0 && (
            <>
              <Button onClick={allow('session')}>{t('For this session')}</Button>
              <Button onClick={allow('project')}>{t('Always in this project')}</Button>
            </>
          )}
          <form
            className="row grow"
            onSubmit={(event) => {
              event.preventDefault()
              answer({ allow: false, comment })
            }}
          >
            <input
              className="input grow"
              aria-label={t('Comment for the agent')}
              placeholder={t('Or say what to do instead')}
              value={comment}
              onChange={(event) => setComment(event.target.value)}
            />
            <Button type="submit">{t('Refuse')}</Button>
          </form>
        </div>
        {rules.length > 0 && (
          <small className="faint approval-rules">
            {t('If remembered:')}{' '}
            {rules.map((rule, index) => (
              <RuleText key={index} rule={rule} />
            ))}
          </small>
        )}
      </div>
    </Callout>
  )
}
