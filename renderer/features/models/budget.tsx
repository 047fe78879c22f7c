import { Wallet } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import type { Budget } from '#api/endpoints/models'
import { latest } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalProjection, useOptionalSession, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog, showDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { formatCost, formatCount } from '../../ui/format.ts'
import { attempt } from '../../ui/toast.tsx'
import { useAction, useModelSettings } from './state.ts'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    budget?: Budget
  }
}

interface BudgetDialogProps {
  limit: Budget
  description: string
  save(limit: Budget): unknown
  onClose(): void
}

function BudgetDialog({ limit, description, save, onClose }: BudgetDialogProps): ReactNode {
  const [dollars, setDollars] = useState(String(limit.dollars ?? ''))
  const [tokens, setTokens] = useState(String(limit.tokens ?? ''))
  const { busy, error, run } = useAction()
  const amount = (text: string): number | undefined => (text ? Number(text) : undefined)
  async function submit(): Promise<void> {
    await save({ dollars: amount(dollars), tokens: amount(tokens) })
    onClose()
  }
  const footer = (
    <>
      <Button onClick={onClose}>{t('Cancel')}</Button>
      <Button type="submit" form="budget" variant="primary" disabled={busy}>
        {t('Save')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('Budget')} description={description} footer={footer} onClose={onClose}>
      <form id="budget" className="stack" action={() => run(submit)}>
        <Field
          label={t('US dollars')}
          hint={t('Only models with a known price count.')}
          type="number"
          min="0.01"
          step="0.01"
          placeholder={t('No limit')}
          value={dollars}
          onChange={({ target }) => setDollars(target.value)}
        />
        <Field
          label={t('Tokens')}
          hint={t('Input, cached input and output of every request.')}
          error={error}
          type="number"
          min="1"
          placeholder={t('No limit')}
          value={tokens}
          onChange={({ target }) => setTokens(target.value)}
        />
      </form>
    </Dialog>
  )
}

export function showBudget(props: Omit<BudgetDialogProps, 'onClose'>): void {
  showDialog((close) => <BudgetDialog {...props} onClose={close} />)
}

export async function editBudget(id: string, afterwards?: () => unknown): Promise<void> {
  const { limit, spent } = await call('budget.get', { id })
  const description = t(
    'With its subagents, this agent has spent {dollars} and {tokens} tokens. It stops at either limit.',
    { dollars: formatCost(spent.dollars), tokens: formatCount(spent.tokens) },
  )
  showBudget({ limit, description, save: (chosen) => call('budget.set', { id, limit: chosen }).then(afterwards) })
}

export function budgetText({ dollars, tokens }: Budget): string {
  const [cost, count] = [dollars && formatCost(dollars), tokens && formatCount(tokens)]
  if (!count) return cost || ''
  return cost ? t('{cost} or {count} tokens', { cost, count }) : t('{count} tokens', { count })
}

const chosenBudget = latest('budget/set')

export function BudgetButton(): ReactNode {
  const tab = useTab()
  const session = useOptionalSession()
  const fallback = useModelSettings()?.values?.budget
  const limit = useOptionalProjection(chosenBudget) ?? (session?.parentId ? {} : (tab.options.budget ?? fallback ?? {}))
  const { data, reload } = useQuery('budget.get', session && budgetText(limit) ? { id: session.id } : undefined)
  const refresh = useEffectEvent(reload)
  useEffect(() => refresh(), [session?.tokens, session?.status])

  const { tokens = 0, dollars = 0 } = data?.spent ?? {}
  const share = Math.max(tokens / (limit.tokens ?? Infinity), dollars / (limit.dollars ?? Infinity))
  const text =
    budgetText(limit) &&
    t('{percent}% of {limit}', { percent: Math.floor(Math.min(share, 1) * 100), limit: budgetText(limit) })
  function edit(): void {
    if (session) return attempt(editBudget(session.id))
    const description = t('The agent and its subagents stop at either limit.')
    showBudget({ limit, description, save: (budget) => setTabOptions(tab, { budget }) })
  }
  return (
    <Button
      className={text ? 'select' : 'icon-button'}
      variant="ghost"
      icon={Wallet}
      title={t('Budget')}
      aria-label={text ? t('Budget: {spent}', { spent: text }) : t('Budget: no limit')}
      onClick={edit}
    >
      {text && <span className="truncate">{text}</span>}
    </Button>
  )
}
