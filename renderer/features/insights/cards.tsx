import { History, Sparkles } from 'lucide-react'
import { useState, useTransition, type ReactNode } from 'react'
import { visible } from '#api/approvals'
import { describeEvidence, describePeriod, KINDS, VERDICTS, type Accepted, type Item, type Proposal } from '#api/learn'
import { call } from '../../app/connection.ts'
import { openSession } from '../../app/state/tabs.ts'
import { errorText, fromHost, locale, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Code } from '../../ui/code.tsx'
import { confirm } from '../../ui/dialog.tsx'
import { Badge } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'

export interface Place {
  project: string
  reload(): void
}

interface Props<Shown> {
  item: Shown
  place: Place
}

const TONES = { 'too-early': undefined, rarer: 'ok', retire: 'warn' } as const
const dates = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric' })

const act = (action: 'dismiss' | 'restore' | 'remove', { id }: Item, { project, reload }: Place): void =>
  attempt(call(`learn.${action}`, { project, id }).then(reload))

const Title = ({ title }: Item): ReactNode =>
  visible(fromHost(title))
    .split('`')
    .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))

/** The file, exactly as it is or would be, and the means to change it. */
function Card({
  item,
  place,
  isAccepted,
  mark,
  other,
  children,
}: Props<Item> & { isAccepted?: boolean; mark?: ReactNode; other: ReactNode; children: ReactNode }): ReactNode {
  const [draft, setDraft] = useState<string>()
  const [problem, setProblem] = useState('')
  const [isBusy, start] = useTransition()
  const { id, kind, file, text, title } = item
  const run = (work: () => Promise<void>): void => {
    setProblem('')
    start(() => work().catch((error: unknown) => setProblem(errorText(error))))
  }
  async function accept(): Promise<void> {
    await call('learn.accept', { project: place.project, id, text: draft ?? text })
    setDraft(undefined)
    place.reload()
  }
  const polish = async (): Promise<void> => setDraft(await call('learn.polish', { text: draft ?? text }))
  const isProse = file.endsWith('.md')
  return (
    <article className="stack insight" aria-label={fromHost(title).replaceAll('`', '')}>
      <header>
        <h4 className="row">
          <span className="grow">
            <Title {...item} />
          </span>
          {mark}
          <Badge tone="accent">{fromHost(KINDS[kind].label)}</Badge>
        </h4>
        {children}
      </header>
      <div className="insight-file">
        <div className="mono faint truncate">{file}</div>
        {draft === undefined ? (
          <Code text={visible(text)} language={isProse ? undefined : kind === 'program' ? 'js' : 'yaml'} />
        ) : (
          <textarea
            className="input mono"
            aria-label={t('Text')}
            autoFocus
            spellCheck={false}
            rows={draft.split('\n').length + 2}
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
          />
        )}
      </div>
      {problem && <p role="alert">{problem}</p>}
      <footer className="row">
        {(!isAccepted || draft !== undefined) && (
          <Button variant="primary" disabled={isBusy} onClick={() => run(accept)}>
            {isAccepted ? t('Save') : t('Accept')}
          </Button>
        )}
        <Button onClick={() => setDraft(draft === undefined ? text : undefined)}>
          {draft === undefined ? t('Edit') : t('Cancel')}
        </Button>
        {draft === undefined
          ? other
          : isProse && (
              <Button variant="ghost" icon={Sparkles} disabled={isBusy} onClick={() => run(polish)}>
                {t('Polish with the model')}
              </Button>
            )}
      </footer>
    </article>
  )
}

export function ProposalCard({ item, place }: Props<Proposal>): ReactNode {
  const dismiss = (
    <Button variant="ghost" onClick={() => act('dismiss', item, place)}>
      {t('Dismiss')}
    </Button>
  )
  return (
    <Card item={item} place={place} other={dismiss}>
      <p className="faint">{fromHost(describeEvidence(item))}</p>
      <div className="row insight-links" role="group" aria-label={t('Evidence')}>
        {item.evidence.links.map(({ session, seq }) => (
          <Button
            key={session.id}
            variant="ghost"
            icon={History}
            title={t('Replay “{title}”, {date}', { title: session.title, date: dates.format(session.createdAt) })}
            onClick={() => openSession(session, { view: 'trajectory', seq })}
          >
            <span className="truncate">{session.title || t('Untitled')}</span>
          </Button>
        ))}
      </div>
    </Card>
  )
}

export function AcceptedCard({ item, place }: Props<Accepted>): ReactNode {
  const { pattern, before, since, verdict, acceptedAt, file } = item
  async function remove(): Promise<void> {
    const description = t('This deletes {file}, with any changes that you made to it.', { file })
    if (await confirm({ title: t('Remove it?'), description, action: t('Remove'), danger: true }))
      act('remove', item, place)
  }
  const other = (
    <Button variant="ghost" onClick={() => attempt(remove())}>
      {t('Remove')}
    </Button>
  )
  return (
    <Card
      item={item}
      place={place}
      isAccepted
      other={other}
      mark={<Badge tone={TONES[verdict]}>{fromHost(VERDICTS[verdict])}</Badge>}
    >
      <dl className="insight-check">
        <dt>{t('Before')}</dt>
        <dd>{fromHost(describePeriod(pattern, before))}</dd>
        <dt>{t('Since {date}', { date: dates.format(acceptedAt) })}</dt>
        <dd>{fromHost(describePeriod(pattern, since))}</dd>
      </dl>
    </Card>
  )
}

export function DismissedRow({ item, place }: Props<Proposal>): ReactNode {
  return (
    <div className="row">
      <span className="grow truncate">
        <Title {...item} />
      </span>
      <Button variant="ghost" onClick={() => act('restore', item, place)}>
        {t('Restore')}
      </Button>
    </div>
  )
}
