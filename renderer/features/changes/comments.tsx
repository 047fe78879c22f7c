import { MessageSquare, Send, X } from 'lucide-react'
import { useEffect, useMemo, useRef, type ReactNode } from 'react'
import { create } from 'zustand'
import type { DiffHunk } from '#api/log'
import { call } from '../../app/connection.ts'
import { saveViewState } from '../../app/state/persisted.ts'
import { rich, t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { attempt } from '../../ui/toast.tsx'
import { blocksOf, type Line } from './diff-rows.ts'

interface Comment {
  key: string
  path: string
  /** As in `line 4` or `removed line 4`. */
  place: string
  code: string
  text: string
}

const NONE: Comment[] = []

/** By session. They are kept until they are sent, across restarts too. */
const useDrafts = create<Record<string, Comment[]>>(() => ({}))
const viewKey = (sessionId: string): string => `comments:${sessionId}`

function change(sessionId: string, next: (comments: Comment[]) => Comment[]): void {
  const comments = next(useDrafts.getState()[sessionId] ?? [])
  useDrafts.setState({ [sessionId]: comments })
  const written = comments.filter(({ text }) => text)
  saveViewState(viewKey(sessionId), written.length > 0 ? written : undefined)
}

export function useComments(sessionId: string): Comment[] {
  useEffect(() => {
    const keep = (saved: unknown): void =>
      useDrafts.setState((all) => ({ [sessionId]: all[sessionId] ?? (saved as Comment[] | undefined) ?? NONE }))
    attempt(call('viewState.get', { key: viewKey(sessionId) }).then(keep))
  }, [sessionId])
  return useDrafts((all) => all[sessionId] ?? NONE)
}

const placeOf = ({ before, after }: Line): string => (after ? `line ${after}` : `removed line ${before}`)

export const keyOf = (path: string, line: Line): string => `${path}\n${placeOf(line)}\n${line.text}`

export function addComment(sessionId: string, path: string, line: Line): void {
  const comment = { key: keyOf(path, line), path, place: placeOf(line), code: line.text, text: '' }
  change(sessionId, (all) => (all.some(({ key }) => key === comment.key) ? all : [...all, comment]))
}

/** A comment keeps its place in English, as the model reads it. */
function placeInWords({ place }: Comment): string {
  const line = place.split(' ').at(-1)
  return place.startsWith('line') ? t('line {line}', { line }) : t('removed line {line}', { line })
}

export function CommentBox(props: { sessionId: string; comment: Comment; isAdrift?: boolean }): ReactNode {
  const { sessionId, comment, isAdrift } = props
  const opener = useRef(document.activeElement as HTMLElement | null)
  const remove = (): void => change(sessionId, (all) => all.filter(({ key }) => key !== comment.key))
  return (
    <div className="review-comment">
      {isAdrift && (
        <small className="truncate faint">
          {rich('On {place}, which this diff does not have: {code}', {
            place: placeInWords(comment),
            code: <code>{comment.code}</code>,
          })}
        </small>
      )}
      <div className="row">
        <textarea
          className="input grow"
          aria-label={t('Your comment on {place}', { place: placeInWords(comment) })}
          placeholder={t('Tell the agent what to change')}
          autoFocus={!comment.text}
          value={comment.text}
          onChange={({ target: { value: text } }) =>
            change(sessionId, (all) => all.map((each) => (each.key === comment.key ? { ...each, text } : each)))
          }
          onBlur={() => comment.text.trim() || remove()}
          onKeyDown={(event) => {
            if (event.key !== 'Escape') return
            event.stopPropagation()
            opener.current?.focus()
          }}
        />
        <IconButton icon={X} label={t('Delete the comment')} onClick={remove} />
      </div>
    </div>
  )
}

/** One file's comments on lines that its diff no longer has. They will be sent too, so they stay in sight. */
export function Adrift(props: { sessionId: string; comments: Comment[]; hunks: DiffHunk[] }): ReactNode {
  const { sessionId, comments, hunks } = props
  const { path } = comments[0]!
  const keys = useMemo(
    () => new Set(blocksOf(hunks, false).flatMap(({ rows }) => rows.map(([line]) => keyOf(path, line!)))),
    [hunks, path],
  )
  return comments.map(
    (comment) =>
      !keys.has(comment.key) && <CommentBox key={comment.key} sessionId={sessionId} comment={comment} isAdrift />,
  )
}

export function CommentBar({ sessionId, onSent }: { sessionId: string; onSent(): void }): ReactNode {
  const written = useComments(sessionId).filter(({ text }) => text.trim())
  if (written.length === 0) return null

  async function send(): Promise<void> {
    const parts = written.map(({ path, place, code, text }) => `${path}, ${place}:\n> ${code.trim()}\n${text.trim()}`)
    change(sessionId, () => [])
    try {
      await call('agents.send', { id: sessionId, text: ['Please address my review comments.', ...parts].join('\n\n') })
    } catch (error) {
      change(sessionId, (since) => [...written, ...since])
      throw error
    }
    onSent()
  }

  return (
    <footer className="row review-bar">
      <MessageSquare />
      <span className="grow truncate">
        {t('{count comment|comments} in {files}', {
          count: written.length,
          files: [...new Set(written.map(({ path }) => path))].join(', '),
        })}
      </span>
      <Button variant="primary" icon={Send} onClick={() => attempt(send())}>
        {t('Send to the agent')}
      </Button>
    </footer>
  )
}
