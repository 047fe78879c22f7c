import {
  useEffect,
  useEffectEvent,
  useId,
  useState,
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
} from 'react'
import { entriesOf, type Suggestion } from '../../../app/feature.ts'
import { useTab } from '../../../app/session.tsx'
import { t } from '../../../language/translate.ts'

const MAX_SHOWN = 50
const MAX_WORD = 200

interface Suggestions {
  list: ReactNode
  /** For the text box, so that a screen reader follows the list. */
  aria: ComponentProps<'textarea'>
  /** True if the list used the key. */
  takeKey(event: KeyboardEvent): boolean
}

/** Completes the word before the caret, if it starts with a feature's trigger. */
export function useSuggestions(
  text: string,
  caret: number,
  replace: (start: number, insert: string) => void,
): Suggestions {
  const id = useId()
  const tab = useTab()
  const word = text
    .slice(Math.max(0, caret - MAX_WORD), caret)
    .split(/\s/)
    .at(-1)!
  const start = caret - word.length
  const [found, setFound] = useState({ start: -1, word: '', items: [] as Suggestion[], index: 0 })

  const suggest = useEffectEvent(async (): Promise<Suggestion[]> => {
    const sources = entriesOf('completions').filter(
      ({ trigger, atStart }) => word.startsWith(trigger) && (!atStart || start === 0),
    )
    const lists = await Promise.allSettled(
      sources.map(async (source) => source.suggest(word.slice(source.trigger.length), tab)),
    )
    return lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : [])).slice(0, MAX_SHOWN)
  })
  useEffect(() => {
    let current = true
    void suggest().then((items) => {
      if (current) setFound((last) => (items.length + last.items.length > 0 ? { start, word, items, index: 0 } : last))
    })
    return () => void (current = false)
  }, [word, start])

  const items = found.start === start && word ? found.items : []
  const accept = ({ insert }: Suggestion): void => {
    setFound({ ...found, items: [] })
    replace(start, insert)
  }

  const takeKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const chosen = items[found.index]
    const step = { ArrowDown: 1, ArrowUp: items.length - 1 }[key]
    if (!chosen || shiftKey) return false
    if (step !== undefined) setFound({ ...found, index: (found.index + step) % items.length })
    else if (key === 'Escape') setFound({ ...found, items: [] })
    // Enter sends a word that is already whole, and never takes a suggestion made for fewer letters.
    else if (key === 'Tab' || (key === 'Enter' && found.word === word && chosen.insert.trim() !== word)) accept(chosen)
    else return false
    return true
  }

  if (items.length === 0) return { list: null, aria: {}, takeKey }
  const list = (
    <div
      id={id}
      className="floating suggestions"
      role="listbox"
      aria-label={t('Suggestions')}
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => (
        <div
          key={index}
          id={`${id}-${index}`}
          ref={index === found.index ? reveal : undefined}
          className="menu-item"
          role="option"
          aria-selected={index === found.index}
          onClick={() => accept(item)}
        >
          {item.icon && <item.icon />}
          <span className="truncate">{item.label}</span>
          <span className="grow truncate faint">{item.description}</span>
        </div>
      ))}
    </div>
  )
  return { list, aria: { 'aria-controls': id, 'aria-activedescendant': `${id}-${found.index}` }, takeKey }
}

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}
