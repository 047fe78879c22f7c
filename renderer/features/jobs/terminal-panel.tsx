import type { Terminal } from '@xterm/xterm'
import { Bot, Plus, SquareTerminal, X } from 'lucide-react'
import { useCallback, useEffect, type ReactNode } from 'react'
import type { TerminalInfo } from '#api/jobs'
import { call, subscribe } from '../../app/connection.ts'
import { useFeed } from '../../app/queries.ts'
import { useTab } from '../../app/session.tsx'
import { useSummary, useTitle } from '../../app/state/sessions.ts'
import { t } from '../../language/translate.ts'
import { Button, IconButton, ListButton } from '../../ui/button.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { attempt } from '../../ui/toast.tsx'
import { useSelection } from './state.ts'
import { Xterm } from './xterm.tsx'

/** A terminal can exit with a key or a resize on its way. The list then drops it, which says enough. */
function unlessClosed(error: Error & { code?: string }): void {
  if (error.code !== 'NO_TERMINAL') attempt(Promise.reject(error))
}

function openShell(cwd: string): void {
  useSelection.setState({ wantsTerminal: false })
  attempt(call('terminals.open', { cwd }).then(({ id }) => select(id)))
}

function select(terminalId: string): void {
  useSelection.setState({ terminalId, wantsTerminal: true })
}

function connect(terminal: Terminal, id: string, isAgents: boolean): () => void {
  let isFirst = true
  let isCatchingUp = true
  // The host answers the questions that a program asks of an agent's terminal.
  if (isAgents) {
    for (const query of [{ final: 'c' }, { prefix: '>', final: 'c' }, { final: 'n' }, { prefix: '?', final: 'n' }]) {
      terminal.parser.registerCsiHandler(query, () => true)
    }
  }
  // Old output holds old questions, and their answers must not be typed now.
  terminal.onData((text) => {
    if (!isCatchingUp || !text.startsWith('\x1b')) call('terminals.write', { id, text }).catch(unlessClosed)
  })
  function resize(): void {
    if (!isAgents) call('terminals.resize', { id, cols: terminal.cols, rows: terminal.rows }).catch(unlessClosed)
  }
  terminal.onResize(resize)
  resize()
  function takeFocus({ wantsTerminal, terminalId }: ReturnType<typeof useSelection.getState>): void {
    if (!wantsTerminal || terminalId !== id) return
    useSelection.setState({ wantsTerminal: false })
    terminal.focus()
  }
  takeFocus({ ...useSelection.getState(), ...(!isAgents && { terminalId: id }) })
  const stopFocusing = useSelection.subscribe(takeFocus)
  function fromTheStart(): { id: string } {
    isFirst = isCatchingUp = true
    return { id }
  }
  function show(text: string): void {
    if (isFirst) terminal.write(`\x1bc${text}`, () => (isCatchingUp = false))
    else terminal.write(text)
    isFirst = false
  }
  const unsubscribe = subscribe('terminals.output', fromTheStart, show, unlessClosed)
  return () => {
    stopFocusing()
    unsubscribe()
  }
}

function LiveTerminal({ info: { id, ownerId } }: { info: TerminalInfo }): ReactNode {
  const isAgents = ownerId !== undefined
  const attach = useCallback((terminal: Terminal) => connect(terminal, id, isAgents), [id, isAgents])
  return <Xterm label={t('Terminal input')} agentSized={isAgents} connect={attach} />
}

function TerminalRow({ info: { id, title, ownerId }, current }: { info: TerminalInfo; current: boolean }): ReactNode {
  const owner = useTitle(ownerId)
  return (
    <li className="row job-row">
      <ListButton
        icon={ownerId ? Bot : SquareTerminal}
        title={
          ownerId
            ? t('{title}\nOpened by {owner}, in the sandbox', { title, owner })
            : t('Your own shell, outside the sandbox')
        }
        aria-current={current}
        onClick={() => select(id)}
      >
        <span className="truncate">{title}</span>
        {ownerId && <small className="grow truncate faint">{owner}</small>}
      </ListButton>
      <IconButton
        icon={X}
        label={t('Close terminal')}
        onClick={() => void call('terminals.close', { id }).catch(unlessClosed)}
      />
    </li>
  )
}

export default function TerminalPanel(): ReactNode {
  const { cwd: project, sessionId } = useTab()
  const cwd = useSummary(sessionId, (session) => session?.worktree?.cwd ?? project)
  const { data, error } = useFeed('terminals.list', {})
  const { terminalId, wantsTerminal } = useSelection()
  const terminals = data?.filter((info) => info.cwd === cwd || (sessionId && info.ownerId === sessionId))
  // The person's own comes first, so that they never type in an agent's by mistake.
  const chosen = terminals?.find(({ id }) => id === terminalId) ?? terminals?.find(({ ownerId }) => !ownerId)
  const needsShell = wantsTerminal && terminals !== undefined && !chosen
  useEffect(() => {
    if (needsShell) openShell(cwd)
  }, [needsShell, cwd])
  if (error) return <ErrorState error={error} />
  if (!terminals) return <Loading />
  const shown = chosen ?? terminals[0]
  if (!shown) {
    const action = (
      <Button icon={Plus} onClick={() => openShell(cwd)}>
        {t('New shell')}
      </Button>
    )
    return <EmptyState icon={SquareTerminal} title={t('No terminal is open')} action={action} />
  }
  return (
    <div className="columns">
      <LiveTerminal key={shown.id} info={shown} />
      <ul className="job-list job-switch" aria-label={t('Terminals')}>
        {terminals.map((info) => (
          <TerminalRow key={info.id} info={info} current={info === shown} />
        ))}
        <li>
          <ListButton icon={Plus} onClick={() => openShell(cwd)}>
            {t('New shell')}
          </ListButton>
        </li>
      </ul>
    </div>
  )
}
