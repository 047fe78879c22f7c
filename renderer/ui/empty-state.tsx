import { CircleAlert, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { errorText, t } from '../language/translate.ts'
import { Button } from './button.tsx'
import { StatusDot } from './status.tsx'
import './surfaces.css'

interface EmptyStateProps {
  icon: LucideIcon
  title: string
  action?: ReactNode
  children?: ReactNode
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  )
}

export function ErrorState({
  title = t('This could not be shown'),
  error,
  retry,
}: {
  title?: string
  error: unknown
  retry?: () => void
}): ReactNode {
  return (
    <EmptyState icon={CircleAlert} title={title} action={retry && <Button onClick={retry}>{t('Try again')}</Button>}>
      <span role="alert">{errorText(error)}</span>
    </EmptyState>
  )
}

/** Fades in late, so that a quick load shows nothing. */
export function Loading(): ReactNode {
  return (
    <div className="empty-state fades-in">
      <StatusDot status="running" label={t('Loading')} />
    </div>
  )
}
