import { useState, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { useQuery } from '../../app/queries.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { t } from '../../language/translate.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { attempt } from '../../ui/toast.tsx'
import { allChoices, matching, type Choice } from './choices.ts'
import './palette.css'

const MAX_SHOWN = 80

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}

export function Palette({ close }: { close(): void }): ReactNode {
  const [{ text, active }, setState] = useState({ text: '', active: 0 })
  const { data: recent = [] } = useQuery('projects.recent', {})
  const choices = matching(allChoices(recent), text).slice(0, MAX_SHOWN)

  const choose = (choice: Choice): void => {
    flushSync(close)
    // After the dialog has handed the focus back, so that the choice can take it.
    setTimeout(() => attempt(choice.run()))
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.nativeEvent.isComposing || !choices[active]) return
    if (step) setState({ text, active: (active + step + choices.length) % choices.length })
    else if (event.key === 'Enter') choose(choices[active])
    else return
    event.preventDefault()
  }

  return (
    <Dialog title={t('Commands')} onClose={close}>
      <input
        className="palette-input"
        role="combobox"
        aria-label={t('Command')}
        aria-expanded={choices.length > 0}
        aria-controls="palette"
        aria-activedescendant={choices[active] && `palette-${active}`}
        placeholder={t('Run a command, or go to a session')}
        spellCheck={false}
        value={text}
        onChange={({ target }) => setState({ text: target.value, active: 0 })}
        onKeyDown={onKeyDown}
      />
      <div id="palette" className="palette" role="listbox" aria-label={t('Commands')} hidden={choices.length === 0}>
        {choices.map((choice, index) => (
          <div
            key={index}
            id={`palette-${index}`}
            ref={index === active ? reveal : undefined}
            className="menu-item"
            role="option"
            aria-selected={index === active}
            onClick={() => choose(choice)}
          >
            {choice.icon ? <choice.icon /> : <span className="lucide" />}
            <span className="truncate">{choice.title}</span>
            <span className="grow truncate faint">{choice.note}</span>
            {choice.keys && <kbd>{formatKeys(choice.keys[0]!)}</kbd>}
          </div>
        ))}
      </div>
      {choices.length === 0 && (
        <p className="palette-none faint" role="status">
          {t('Nothing has that name.')}
        </p>
      )}
    </Dialog>
  )
}
