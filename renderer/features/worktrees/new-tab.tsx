import { Columns3, GitBranch, X } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { ModelRef } from '#api/log'
import type { Sending } from '../../app/feature.ts'
import { useTab } from '../../app/session.tsx'
import { updateDraft } from '../../app/state/drafts.ts'
import { newTab, setTabOptions, showTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import { sendDraft } from '../chat/composer/actions.ts'
import { useModelName } from '../models/picker.tsx'
import { useTabModel } from '../models/state.ts'
import { showWorktrees } from './actions.ts'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    /** Other models that get the first message too, each in a worktree of its own. */
    rivals?: ModelRef[]
  }
}

const ModelDialog = lazy(() => import('../models/model-dialog.tsx'))

export function WorktreeControls(): ReactNode {
  const tab = useTab()
  const model = useTabModel()
  const { worktree, rivals = [] } = tab.options
  if (tab.sessionId) return null
  const add = (rival: ModelRef): void => setTabOptions(tab, { worktree: { group: tab.id }, rivals: [...rivals, rival] })
  // With no model marked as in use, the same one can be tried twice.
  const none = { provider: '', id: '', effort: model?.effort }
  return (
    <>
      <Button
        className="worktree-toggle"
        variant="ghost"
        icon={GitBranch}
        title={t('Work in a git worktree, on a new branch from your last commit')}
        aria-pressed={!!worktree}
        onClick={() => setTabOptions(tab, { worktree: worktree ? undefined : {}, rivals: undefined })}
      >
        {t('Worktree')}
      </Button>
      <IconButton
        icon={Columns3}
        label={t('Compare with another model')}
        onClick={() => showDialog((close) => <ModelDialog current={none} onChoose={add} onClose={close} />)}
      />
    </>
  )
}

function Rival({ model, onRemove }: { model: ModelRef; onRemove(): void }): ReactNode {
  const name = useModelName(model)
  return (
    <Button icon={X} aria-label={t('Leave out {name}', { name })} onClick={onRemove}>
      {name}
    </Button>
  )
}

export function Rivals(): ReactNode {
  const tab = useTab()
  const { rivals = [] } = tab.options
  if (tab.sessionId || rivals.length === 0) return null
  const keep = (rest: ModelRef[]): void =>
    setTabOptions(tab, { rivals: rest, worktree: rest.length > 0 ? { group: tab.id } : {} })
  return (
    <div className="row worktree-rivals">
      <span className="faint">{t('Also send to, each in its own worktree:')}</span>
      {rivals.map((model, index) => (
        <Rival key={index} model={model} onRemove={() => keep(rivals.toSpliced(index, 1))} />
      ))}
    </div>
  )
}

/** Each rival is a tab like the first, so it gets the same permissions, budget and attachments. */
export async function sendToRivals({ tab, draft }: Sending, next: () => Promise<void>): Promise<void> {
  await next()
  const { rivals, ...options } = tab.options
  if (!rivals?.length) return
  setTabOptions(tab, { rivals: undefined })
  const tabs = rivals.map((model) => newTab(tab.cwd, { options: { ...options, model } }))
  for (const each of tabs) updateDraft(each, draft)
  showTab(tab.id)
  showWorktrees(tab.cwd, options.worktree?.group)
  await Promise.all(tabs.map((each) => sendDraft(each, 'followup')))
}
