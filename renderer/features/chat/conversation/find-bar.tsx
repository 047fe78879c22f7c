import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode, type RefObject } from 'react'
import type { ConversationItem } from '#api/conversation'
import { t } from '../../../language/translate.ts'
import { IconButton } from '../../../ui/button.tsx'
import { hasText, highlightIn } from './find.ts'

interface FindBarProps {
  items: ConversationItem[]
  scroller: RefObject<HTMLElement | null>
  /** The key of the row that it is at. */
  current?: string
  round: number
  /** -1 is no row. */
  onShow(index: number, sought: string): void
  close(): void
}

/** Searches the log, since few of its rows are drawn. It starts at the latest row that has the text, and goes up. */
export function FindBar({ items, scroller, current, round, onShow, close }: FindBarProps): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  const [text, setText] = useState('')
  const sought = text.toLowerCase()
  const rowsWith = (wanted: string): number[] =>
    items.flatMap((item, index) => (wanted && hasText(item, wanted) ? index : []))
  const rows = rowsWith(sought)
  const place = rows.findIndex((index) => items[index]!.key === current)

  useEffect(() => {
    input.current!.focus()
    input.current!.select()
  }, [round])
  useEffect(() => (sought ? highlightIn(scroller.current!, sought) : undefined), [scroller, sought, current])

  const step = (by: number): void => onShow(rows.at((Math.max(0, place) + by) % rows.length) ?? -1, sought)
  const finish = (): void => {
    scroller.current!.focus()
    onShow(-1, '')
    close()
  }
  const onKeyDown = ({ key, shiftKey, nativeEvent }: KeyboardEvent): void => {
    if (nativeEvent.isComposing) return
    if (key === 'Escape') finish()
    else if (key === 'Enter' && document.activeElement === input.current) step(shiftKey ? 1 : -1)
  }
  return (
    <div className="row find-bar" role="search" onKeyDown={onKeyDown}>
      <input
        ref={input}
        className="grow"
        aria-label={t('Find in the conversation')}
        placeholder={t('Find in the conversation')}
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          const wanted = target.value.toLowerCase()
          setText(target.value)
          onShow(rowsWith(wanted).at(-1) ?? -1, wanted)
        }}
      />
      <span className="faint" role="status">
        {text && (rows.length > 0 ? t('{place} of {count}', { place: place + 1, count: rows.length }) : t('Not found'))}
      </span>
      <IconButton icon={ChevronUp} label={t('Earlier match')} disabled={rows.length === 0} onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label={t('Later match')} disabled={rows.length === 0} onClick={() => step(1)} />
      <IconButton icon={X} label={t('Close Find')} onClick={finish} />
    </div>
  )
}
