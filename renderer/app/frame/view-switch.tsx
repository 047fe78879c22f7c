import type { ReactNode } from 'react'
import { Boundary } from '../../ui/boundary.tsx'
import { Button } from '../../ui/button.tsx'
import type { View } from '../feature.ts'
import { useIsTail } from '../session.tsx'

interface ViewSwitchProps {
  label: string
  views: View[]
  current: View
  onChange(id: string): void
}

export function ViewSwitch({ label, views, current, onChange }: ViewSwitchProps): ReactNode {
  const isTail = useIsTail()
  return (
    <div className="view-switch" role="group" aria-label={label}>
      {views.map(({ id, title, icon, Badge }) => (
        <Button
          key={id}
          variant="ghost"
          icon={icon}
          title={title}
          aria-pressed={id === current.id}
          onClick={() => onChange(id)}
        >
          <span className="view-title">{title}</span>
          <Boundary>{Badge && !isTail && <Badge />}</Boundary>
        </Button>
      ))}
    </div>
  )
}
