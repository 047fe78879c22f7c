import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from './status.tsx'
import './surfaces.css'

interface CalloutProps {
  icon: LucideIcon
  title: string
  tone?: Tone
  actions?: ReactNode
  children?: ReactNode
}

/** A boxed message, in the conversation or above the composer. */
export function Callout({ icon: Icon, title, tone, actions, children }: CalloutProps): ReactNode {
  return (
    <div className="callout" data-tone={tone} role="group" aria-label={title}>
      <Icon />
      <div className="grow">
        <strong>{title}</strong>
        {children && <div>{children}</div>}
        {actions && <div className="row callout-actions">{actions}</div>}
      </div>
    </div>
  )
}
