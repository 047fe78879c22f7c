import { GitBranch, GitMerge, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Setup, Worktree } from '#api/endpoints/worktrees'
import { textOf, type Projection, type SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalProjection, WatchedSession } from '../../app/session.tsx'
import { useSessions, useStatus, useSummary } from '../../app/state/sessions.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/diff-view.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Field } from '../../ui/field.tsx'
import { baseName, formatCost, formatCount, formatDuration } from '../../ui/format.ts'
import { Prose } from '../../ui/prose.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { attempt, toast } from '../../ui/toast.tsx'
import { useModelName } from '../models/picker.tsx'
import { remove, review, shortName, showWorktrees, useChanges, useShown } from './actions.ts'
import { Files } from './files.tsx'

/** An agent's last words, and the time that its turns have taken. */
const outcome: Projection<{ text: string; ms: number; since: number }> = {
  init: () => ({ text: '', ms: 0, since: 0 }),
  apply(state, { type, data, time }) {
    if (type === 'turn/start') return { ...state, since: time }
    if (type === 'turn/end')
      return { ...state, ms: state.ms + time - state.since, text: data.error?.message ?? state.text }
    return type === 'assistant/message' ? { ...state, text: textOf(data.message.content) || state.text } : state
  },
}

/** Calls `reload` when this window changes a worktree, and when `key` changes. */
function useReload(reload: () => void, key: unknown): void {
  const now = `${useChanges()} ${String(key)}`
  const [last, setLast] = useState(now)
  if (now === last) return
  setLast(now)
  reload()
}

function Outcome({ session }: { session: SessionSummary }): ReactNode {
  const { text = '', ms = 0 } = useOptionalProjection(outcome) ?? {}
  const facts = [
    ms > 0 && formatDuration(ms),
    t('{tokens} tokens', { tokens: formatCount(session.tokens) }),
    session.cost > 0 && formatCost(session.cost),
  ]
  return (
    <>
      <span className="faint">{facts.filter(Boolean).join(' · ')}</span>
      <div className="worktree-answer" tabIndex={0}>
        <Prose text={text} />
      </div>
    </>
  )
}

function Card({
  worktree: { branch, sessionId, root },
  isComparing,
}: {
  worktree: Worktree
  isComparing: boolean
}): ReactNode {
  const session = useSummary(sessionId, (known) => known)
  const status = useStatus(sessionId)
  const model = useModelName(session?.model)
  const { data: preview, error, reload } = useQuery('worktrees.preview', { branch })
  useReload(reload, status)
  const title = (isComparing ? model : session?.title) || (sessionId ? t('New agent') : t('A deleted session'))
  const total = (side: 'added' | 'removed'): number =>
    preview?.files.reduce((sum, { count }) => sum + (count?.[side] ?? 0), 0) ?? 0
  return (
    <article className="stack worktree-card" aria-label={title}>
      <header className="row">
        {session && <StatusDot status={status} />}
        <button
          className="truncate grow"
          disabled={!session}
          title={t('Open its session')}
          onClick={() => session && openSession(session)}
        >
          {title}
        </button>
        <Button icon={GitMerge} onClick={() => review(branch)}>
          {t('Bring back…')}
        </Button>
        <IconButton icon={Trash2} label={t('Remove worktree…')} onClick={() => attempt(remove(branch))} />
      </header>
      <div className="row faint" title={root}>
        <GitBranch />
        <span className="truncate grow">{shortName(branch)}</span>
        {preview &&
          (preview.files.length > 0
            ? t('{count file|files}', { count: preview.files.length })
            : t('Nothing to bring back'))}
        {!!preview?.files.length && <DiffStat added={total('added')} removed={total('removed')} />}
      </div>
      {session && (
        <WatchedSession id={session.id}>
          <Outcome session={session} />
        </WatchedSession>
      )}
      {error && <ErrorState error={error} retry={reload} />}
      {preview && <Files branch={branch} preview={preview} />}
    </article>
  )
}

function SetupForm({ project, saved }: { project: string; saved?: Setup }): ReactNode {
  const [setup, setSetup] = useState(saved ?? { command: '', network: false })
  return (
    <form
      className="row worktree-setup"
      onSubmit={(event) => {
        event.preventDefault()
        attempt(call('worktrees.setSetup', { project, ...setup }).then(() => toast(t('The set-up command was saved.'))))
      }}
    >
      <Field
        label={t('Set-up command')}
        placeholder="npm ci"
        hint={t('Runs in each new worktree of {name}, in the agent’s sandbox, before its first step.', {
          name: baseName(project),
        })}
        value={setup.command}
        onChange={({ target }) => setSetup({ ...setup, command: target.value })}
      />
      <label className="row">
        <input
          type="checkbox"
          checked={setup.network}
          onChange={({ target }) => setSetup({ ...setup, network: target.checked })}
        />
        {t('Ask for the network')}
      </label>
      <Button type="submit">{t('Save')}</Button>
    </form>
  )
}

export default function WorktreesPage(): ReactNode {
  const { project = '', group } = useShown()
  const { data, error, reload } = useQuery('worktrees.list', { project })
  useReload(
    reload,
    useSessions(({ byId }) =>
      Object.values(byId)
        .filter(({ worktree }) => worktree)
        .map(({ status }) => status)
        .join(),
    ),
  )
  const shown = data?.worktrees.filter((worktree) => !group || worktree.group === group) ?? []
  const prompt = useSummary(shown[0]?.sessionId, (session) => session?.title)
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  return (
    <div className="stack worktrees-page">
      {group ? (
        <div className="row">
          <h3 className="truncate grow">{prompt}</h3>
          <Button variant="ghost" onClick={() => showWorktrees(project)}>
            {t('All worktrees of {name}', { name: baseName(project) })}
          </Button>
        </div>
      ) : (
        <SetupForm key={project} project={project} saved={data.setup} />
      )}
      {shown.length === 0 && (
        <EmptyState icon={GitBranch} title={t('No worktrees')}>
          {t(
            'Turn on Worktree under a new agent’s first message, and it gets a copy of the project and a branch to itself.',
          )}
        </EmptyState>
      )}
      <div className="worktree-cards">
        {shown.map((worktree) => (
          <Card key={worktree.branch} worktree={worktree} isComparing={!!group} />
        ))}
      </div>
    </div>
  )
}
