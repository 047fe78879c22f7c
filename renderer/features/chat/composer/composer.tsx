import { ArrowUp, CornerDownRight, Square } from 'lucide-react'
import {
  useEffect,
  useRef,
  useState,
  type DragEvent,
  type KeyboardEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react'
import { flushSync } from 'react-dom'
import { inbox } from '#api/log'
import { entriesOf } from '../../../app/feature.ts'
import { useIsTail, useOptionalProjection, useOptionalSession, useTab } from '../../../app/session.tsx'
import { formatKeys } from '../../../app/shortcuts.ts'
import { Slot } from '../../../app/slot.tsx'
import { isBlank, updateDraft, useDraft } from '../../../app/state/drafts.ts'
import { focusedTab, type Tab } from '../../../app/state/tabs.ts'
import { t } from '../../../language/translate.ts'
import { Button, IconButton } from '../../../ui/button.tsx'
import { attempt } from '../../../ui/toast.tsx'
import { sendDraft, stop } from './actions.ts'
import { Queue } from './queue.tsx'
import { useSuggestions } from './suggestions.tsx'
import { useHistory } from './use-history.ts'
import './composer.css'

/** Safari ends a composition before it reports the Enter that ended it; only this key code tells. */
const IME_KEY_CODE = 229

const takesFiles = (data: DataTransfer): boolean =>
  data.types.includes('Files') && entriesOf('composerFiles').length > 0

/** A folder is left for the window, which adds it as a project. */
function takeFiles(event: SyntheticEvent, data: DataTransfer, tab: Tab): void {
  if (!takesFiles(data) || [...data.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return
  event.preventDefault()
  for (const take of entriesOf('composerFiles')) attempt(take([...data.files], tab))
}

/** The box and its buttons. It alone renders again on a keystroke. */
function MessageBox({
  isRunning,
  onStop,
  toolbar,
}: {
  isRunning: boolean
  onStop(): void
  toolbar: ReactNode
}): ReactNode {
  const tab = useTab()
  const draft = useDraft(tab)
  const box = useRef<HTMLTextAreaElement>(null)
  const [caret, setCaret] = useState(0)
  const [isCreating, setCreating] = useState(false)
  const canSend = !isBlank(draft) && !isCreating

  const takeHistoryKey = useHistory(tab)
  const suggestions = useSuggestions(draft.text, caret, (start, insert) => {
    const end = start + insert.length
    flushSync(() => {
      updateDraft(tab, { text: draft.text.slice(0, start) + insert + draft.text.slice(caret) })
      setCaret(end)
    })
    box.current!.setSelectionRange(end, end)
  })

  useEffect(() => {
    // Someone who is stepping through the tabs with the arrow keys keeps the focus.
    if (focusedTab()?.id !== tab.id || document.activeElement?.matches('[role=tab]:focus-visible')) return
    box.current!.focus()
    box.current!.selectionStart = box.current!.value.length
  }, [tab.id])

  const send = (delivery: 'followup' | 'steer'): void => {
    if (!canSend) return
    setCreating(!tab.sessionId)
    attempt(sendDraft(tab, delivery).finally(() => setCreating(false)))
    box.current!.focus()
  }

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return
    if (suggestions.takeKey(event) || takeHistoryKey(event)) event.preventDefault()
    else if (event.key === 'Escape' && isRunning) onStop()
    else if (event.key === 'Enter' && !event.shiftKey && !event.altKey) {
      event.preventDefault()
      send(event.metaKey || event.ctrlKey ? 'steer' : 'followup')
    }
  }

  return (
    <>
      {suggestions.list}
      <textarea
        ref={box}
        aria-label={t('Message')}
        placeholder={
          isRunning
            ? t('Enter queues a message, {keys} steers, Esc stops', { keys: formatKeys('Mod+Enter') })
            : t('Describe a task or ask a question')
        }
        rows={2}
        value={draft.text}
        onChange={({ target }) => {
          updateDraft(tab, { text: target.value })
          setCaret(target.selectionStart)
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        // Office programs put a picture of copied text beside the text.
        onPaste={(event) =>
          event.clipboardData.types.includes('text/rtf') || takeFiles(event, event.clipboardData, tab)
        }
        {...suggestions.aria}
      />
      <div className="composer-toolbar">
        {toolbar}
        {isRunning && canSend && (
          <Button
            icon={CornerDownRight}
            title={t('Join the running turn ({keys})', { keys: formatKeys('Mod+Enter') })}
            onClick={() => send('steer')}
          >
            {t('Steer')}
          </Button>
        )}
        {isRunning && (
          <IconButton className="composer-stop" variant="secondary" icon={Square} label={t('Stop')} onClick={onStop} />
        )}
        {(canSend || !isRunning) && (
          <IconButton
            variant="primary"
            icon={ArrowUp}
            label={isRunning ? t('Queue') : t('Send')}
            disabled={!canSend}
            onClick={() => send('followup')}
          />
        )}
      </div>
    </>
  )
}

export function Composer(): ReactNode {
  const tab = useTab()
  const isRunning = useOptionalSession()?.status === 'running'
  const queued = useOptionalProjection(inbox)?.filter(({ message }) => message.source === 'person') ?? []
  // The controls show settings that may have been logged before the tail.
  const isTail = useIsTail()
  const allowDrop = (event: DragEvent): void => {
    if (takesFiles(event.dataTransfer)) event.preventDefault()
  }
  const toolbar = (
    <div className="composer-controls" style={{ visibility: isTail ? 'hidden' : undefined }}>
      <Slot name="composerControls" />
      <div className="composer-status">
        <Slot name="composerStatus" />
      </div>
    </div>
  )
  return (
    <div className="composer-area">
      <div className="above-composer">
        <Slot name="aboveComposer" />
        <Queue queued={queued} isRunning={isRunning} />
      </div>
      <div className="composer" onDragOver={allowDrop} onDrop={(event) => takeFiles(event, event.dataTransfer, tab)}>
        <Slot name="composerTop" />
        <MessageBox isRunning={isRunning} onStop={() => attempt(stop(tab, queued))} toolbar={toolbar} />
      </div>
    </div>
  )
}
