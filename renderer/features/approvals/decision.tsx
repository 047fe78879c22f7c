import { ShieldCheck, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeNeed, type Decided } from '#api/approvals'
import type { ToolItem } from '#api/conversation'
import type { Projection } from '#api/log'
import { useProjection } from '../../app/session.tsx'
import { fromHost, t } from '../../language/translate.ts'

const decisions: Projection<Map<string, Decided>> = {
  init: () => new Map(),
  apply: (all, event) => (event.type === 'approval/decided' ? all.set(event.data.callId, event.data) : all),
  copy: (all) => new Map(all),
}

const ALLOWED = {
  once: t('You allowed once'),
  session: t('You allowed for this session'),
  project: t('You allowed for this project'),
}

function verdict({ allowed, by, scope = 'once' }: Decided): string {
  if (by === 'person') return allowed ? ALLOWED[scope] : t('You refused')
  if (by === 'rule') return t('A rule allowed')
  return by === 'stop' ? t('Stopped before you answered') : t('Refused, with no one asked')
}

/** Who decided what, under the call that it was about. */
export function Decision({ item }: { item: ToolItem }): ReactNode {
  const decided = useProjection(decisions).get(item.callId)
  if (!decided) return null
  const needs = [...new Set(decided.needs.map(describeNeed))].map(fromHost).join(', ')
  const text = t('{verdict}: {needs}', { verdict: verdict(decided), needs })
  return (
    <div className="row faint decision">
      {decided.allowed ? <ShieldCheck /> : <ShieldX />}
      <span>{decided.comment ? t('{decision}. “{comment}”', { decision: text, comment: decided.comment }) : text}</span>
    </div>
  )
}
