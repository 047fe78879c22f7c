import { ShieldCheck, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeNeed, type Decided } from '#api/approvals'
import type { ToolItem } from '#api/conversation'
import type { Projection } from '#api/log'
import { useProjection } from '../../app/session.tsx'

const decisions: Projection<Map<string, Decided>> = {
  init: () => new Map(),
  apply: (all, event) => (event.type === 'approval/decided' ? all.set(event.data.callId, event.data) : all),
  copy: (all) => new Map(all),
}

const SCOPES = { once: 'once', session: 'for this session', project: 'for this project' }

function verdict({ allowed, by, scope = 'once' }: Decided): string {
  if (by === 'person') return allowed ? `You allowed ${SCOPES[scope]}` : 'You refused'
  if (by === 'rule') return 'A rule allowed'
  return by === 'stop' ? 'Stopped before you answered' : 'Refused, with no one asked'
}

/** Who decided what, under the call that it was about. */
export function Decision({ item }: { item: ToolItem }): ReactNode {
  const decided = useProjection(decisions).get(item.callId)
  if (!decided) return null
  const text = `${verdict(decided)}: ${[...new Set(decided.needs.map(describeNeed))].join(', ')}`
  return (
    <div className="row faint decision">
      {decided.allowed ? <ShieldCheck /> : <ShieldX />}
      <span>{decided.comment ? `${text}. “${decided.comment}”` : text}</span>
    </div>
  )
}
