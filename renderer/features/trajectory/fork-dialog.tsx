import { useState, type ReactNode } from 'react'
import { editableMessage, isAttempt, stepAround, type Entry } from '#api/replay'
import { call } from '../../app/connection.ts'
import { useSummary } from '../../app/state/sessions.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { typedText } from '../chat/conversation/content.tsx'
import { ModelPicker } from '../models/picker.tsx'
import { useAction, useModelSettings } from '../models/state.ts'
import { setComparing } from './comparison.tsx'
import { describe } from './describe.ts'

export function ForkDialog({ entry: { lane, event }, onClose }: { entry: Entry; onClose(): void }): ReactNode {
  const step = stepAround(lane.events, event.seq)
  const reply = step.findLast(isAttempt)
  const message = editableMessage(step)
  const original = message ? typedText(message.content) : ''
  const selected = lane.events.findLast((each) => each.type === 'model/selected' && each.seq <= (reply ?? event).seq)
  const current = useSummary(lane.id, (summary) => summary?.model)
  const fallback = useModelSettings()?.values?.model
  const [model, setModel] = useState(selected?.type === 'model/selected' ? selected.data.model : (current ?? fallback))
  const [text, setText] = useState(original)
  const [isolated, setIsolated] = useState(false)
  const { busy, error, run } = useAction()

  const fork = (): void =>
    run(async () => {
      const edited = text.trim() && text !== original ? text : undefined
      const made = await call('replay.fork', { id: lane.id, seq: event.seq, model, text: edited, isolated })
      onClose()
      setComparing(made.id, true)
      openSession(made, { view: 'trajectory' })
    })
  const footer = (
    <>
      <Button onClick={onClose}>{t('Cancel')}</Button>
      <Button variant="primary" disabled={busy} onClick={fork}>
        {t('Fork and run')}
      </Button>
    </>
  )
  return (
    <Dialog
      title={t('Fork from this step')}
      description={t('A copy of the session takes this step again, beside the original.')}
      footer={footer}
      onClose={onClose}
    >
      <label className="field">
        {message ? t('Your message') : t('Add a message (optional)')}
        <textarea className="input" rows={5} value={text} onChange={({ target }) => setText(target.value)} />
      </label>
      <div className="row">{model && <ModelPicker model={model} variant="secondary" onChange={setModel} />}</div>
      <label className="row">
        <input type="checkbox" checked={isolated} onChange={({ target }) => setIsolated(target.checked)} />
        {t('In a git worktree of its own, with the files as they were')}
      </label>
      {!isolated && (
        <p className="faint">{t('Otherwise it works on the same files as the original, as they are now.')}</p>
      )}
      {reply && <p className="truncate faint">{t('The original’s reply: {reply}', { reply: describe(reply)[1] })}</p>}
      {error && (
        <p role="alert" className="fork-error">
          {error}
        </p>
      )}
    </Dialog>
  )
}
