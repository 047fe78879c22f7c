import { Pause, Pencil, Play, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Input } from '#api/contract'
import { goalState, type GoalStatus } from '#api/team'
import { call } from '../../app/connection.ts'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { errorText, fromHost, t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Dialog, showDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { PanelSection } from '../../ui/panel-section.tsx'
import { Badge, type Tone } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'

type Change = Input<'goals.change'>['change']

const LOOKS: Record<GoalStatus, { label: string; tone?: Tone }> = {
  active: { label: t('Active'), tone: 'accent' },
  paused: { label: t('Paused') },
  blocked: { label: t('Blocked'), tone: 'warn' },
  exhausted: { label: t('Out of rounds'), tone: 'warn' },
  complete: { label: t('Complete'), tone: 'ok' },
}

interface EditorProps {
  objective: string
  maxRounds: number
  save(change: Change): Promise<void>
  close(): void
}

function GoalEditor({ save, close, ...initial }: EditorProps): ReactNode {
  const [objective, setObjective] = useState(initial.objective)
  const [rounds, setRounds] = useState(String(initial.maxRounds))
  const [error, setError] = useState<string>()
  const submit = (): void =>
    void save({ action: 'set', objective, maxRounds: Number(rounds) }).then(close, (cause: unknown) =>
      setError(errorText(cause)),
    )
  const footer = (
    <Button variant="primary" disabled={!objective.trim() || !(Number(rounds) >= 1)} onClick={submit}>
      {t('Save and start')}
    </Button>
  )
  return (
    <Dialog
      title={t('Edit the goal')}
      description={t('The agent gets further turns until it is met.')}
      onClose={close}
      footer={footer}
    >
      <div className="stack">
        <textarea
          className="input agenda-objective"
          aria-label={t('Goal')}
          value={objective}
          onChange={({ target }) => setObjective(target.value)}
        />
        <Field
          label={t('Round limit')}
          type="number"
          min={1}
          max={1000}
          value={rounds}
          error={error}
          onChange={({ target }) => setRounds(target.value)}
        />
      </div>
    </Dialog>
  )
}

export function GoalView(): ReactNode {
  const { id } = useSession()
  const { readOnly } = useSessionScope()
  const { revision, goal } = useProjection(goalState)
  if (!goal) return null
  const { objective, status, note, round, maxRounds } = goal
  const save = (change: Change): Promise<void> => call('goals.change', { id, revision, change })
  const edit = (): void => showDialog((close) => <GoalEditor {...{ objective, maxRounds, save, close }} />)
  return (
    <PanelSection title={t('Goal')} aside={<Badge tone={LOOKS[status].tone}>{LOOKS[status].label}</Badge>}>
      <div className="agenda-goal">
        <p className="agenda-clamp" title={objective}>
          {objective}
        </p>
        {note && (
          <small className="agenda-clamp" title={note}>
            {fromHost(note)}
          </small>
        )}
        <div className="row">
          <small className="grow">{t('Round {round} of {maxRounds}', { round, maxRounds })}</small>
          {!readOnly && (
            <span>
              {status === 'active' ? (
                <IconButton
                  icon={Pause}
                  label={t('Pause the goal')}
                  onClick={() => attempt(save({ action: 'pause' }))}
                />
              ) : (
                <IconButton
                  icon={Play}
                  label={t('Resume the goal')}
                  onClick={() => attempt(save({ action: 'resume' }))}
                />
              )}
              <IconButton icon={Pencil} label={t('Edit the goal')} onClick={edit} />
              <IconButton icon={X} label={t('Clear the goal')} onClick={() => attempt(save({ action: 'clear' }))} />
            </span>
          )}
        </div>
      </div>
    </PanelSection>
  )
}
