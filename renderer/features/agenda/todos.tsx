import { Circle, CircleCheck, CircleDot } from 'lucide-react'
import type { ReactNode } from 'react'
import { todoList } from '#api/team'
import { useProjection } from '../../app/session.tsx'
import { t } from '../../language/translate.ts'
import { PanelSection } from '../../ui/panel-section.tsx'
import { Badge } from '../../ui/status.tsx'

const MARKS = {
  pending: <Circle role="img" aria-label={t('To do')} />,
  active: <CircleDot role="img" aria-label={t('In progress')} />,
  done: <CircleCheck role="img" aria-label={t('Done')} />,
}

export function Todos(): ReactNode {
  const items = useProjection(todoList)
  if (items.length === 0) return null
  const done = items.filter(({ status }) => status === 'done').length
  return (
    <PanelSection title={t('To do')} aside={<Badge>{t('{done} of {count}', { done, count: items.length })}</Badge>}>
      <ul className="agenda-list">
        {items.map(({ text, status }, index) => (
          <li key={index} data-status={status}>
            {MARKS[status]}
            <span className="grow">{text}</span>
          </li>
        ))}
      </ul>
    </PanelSection>
  )
}
