import { Search, SearchX } from 'lucide-react'
import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react'
import type { SearchMatch, SearchResult } from '#api/context'
import { useQuery } from '../../app/queries.ts'
import { useProjects } from '../../app/state/projects.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName, formatAge } from '../../ui/format.ts'
import { Select } from '../../ui/menu.tsx'
import { useNow } from '../../ui/use-now.ts'
import './search.css'

const LIMIT = 30
const SPEAKERS: Record<SearchMatch['from'], string> = {
  title: t('Title'),
  person: t('You'),
  agent: t('Agent'),
  tool: t('Tool'),
}

function Result({ result: { session, matches } }: { result: SearchResult }): ReactNode {
  const now = useNow(60_000)
  return (
    <>
      <div className="row">
        <strong className="truncate">{session.title || t('New agent')}</strong>
        {session.parentId && <span className="badge">{t('Subagent')}</span>}
        {session.archived && <span className="badge">{t('Archived')}</span>}
        <span className="grow" />
        <small className="faint">
          {baseName(session.cwd)} · {formatAge(now - session.updatedAt)}
        </small>
      </div>
      {matches.toReversed().map(({ seq, from, snippet: [before, word, after] }) => (
        <p key={seq} className="truncate">
          <small className="faint">{SPEAKERS[from]}</small>
          {before}
          <mark>{word}</mark>
          {after}
        </p>
      ))}
    </>
  )
}

export function SearchDialog({ close }: { close(): void }): ReactNode {
  const projects = useProjects((state) => state.projects)
  const [text, setText] = useState('')
  const [cwd, setCwd] = useState('')
  const hasWords = /[\p{L}\p{N}]/u.test(text)
  const { data, error, reload } = useQuery(
    'sessions.search',
    hasWords ? { text, cwd: cwd || undefined, limit: LIMIT } : undefined,
  )
  // The last results stay up until the next arrive, so that typing does not flicker.
  const [shown, setShown] = useState<{ results?: SearchResult[]; active: number }>({ active: 0 })
  if ((data || !hasWords) && data !== shown.results) setShown({ results: data, active: 0 })
  const { results, active } = shown
  useEffect(() => {
    document.getElementById(`search-${shown.active}`)?.scrollIntoView({ block: 'nearest' })
  }, [shown])

  const open = ({ session, matches }: SearchResult): void => {
    close()
    openSession(session, { seq: matches.findLast(({ from }) => from !== 'title')?.seq })
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.nativeEvent.isComposing || !results?.length) return
    if (step) setShown({ results, active: (active + step + results.length) % results.length })
    else if (event.key === 'Enter') open(results[active]!)
    else return
    event.preventDefault()
  }

  function body(): ReactNode {
    if (error) return <ErrorState title={t('The search failed')} error={error} retry={reload} />
    if (!hasWords) {
      return (
        <EmptyState icon={Search} title={t('Search every session')}>
          {t('Messages, commands and their output. Part of a name is enough, and quotes make a phrase.')}
        </EmptyState>
      )
    }
    if (!results) return <Loading />
    if (results.length === 0) return <EmptyState icon={SearchX} title={t('No session has that')} />
    return (
      <div id="search-results" role="listbox" aria-label={t('Results')}>
        {results.map((result, index) => (
          <div
            key={result.session.id}
            id={`search-${index}`}
            className="search-result"
            role="option"
            aria-selected={index === active}
            onClick={() => open(result)}
          >
            <Result result={result} />
          </div>
        ))}
        {results.length === LIMIT && (
          <p className="search-result faint">
            {t('These are the newest {limit}. Add a word to narrow them.', { limit: LIMIT })}
          </p>
        )}
      </div>
    )
  }

  const folders = [
    { label: t('All projects'), value: '' },
    ...projects.map(({ name, path }) => ({ label: name, value: path })),
  ]
  return (
    <Dialog title={t('Search sessions')} wide onClose={close}>
      <div className="row">
        <input
          className="input grow"
          role="combobox"
          aria-label={t('Search sessions')}
          aria-expanded={Boolean(results?.length)}
          aria-controls="search-results"
          aria-activedescendant={results?.length ? `search-${active}` : undefined}
          placeholder={t('Words, or part of a name')}
          spellCheck={false}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <Select label={t('Project')} variant="secondary" value={cwd} options={folders} onChange={setCwd} />
      </div>
      <div className="search-body">{body()}</div>
    </Dialog>
  )
}
