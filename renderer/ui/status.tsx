import { Check, CircleAlert, CircleDashed, CircleStop, CircleX, LoaderCircle } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../language/translate.ts'
import './surfaces.css'

const LOOKS = {
  idle: { Icon: CircleDashed, label: t('Not started') },
  running: { Icon: LoaderCircle, label: t('Running') },
  waiting: { Icon: CircleAlert, label: t('Waiting for you') },
  done: { Icon: Check, label: t('Done') },
  failed: { Icon: CircleX, label: t('Failed') },
  stopped: { Icon: CircleStop, label: t('Stopped') },
}

export type Status = keyof typeof LOOKS

/** Each status has a shape of its own, so that colour is never the only sign. */
export function StatusDot({ status, label = LOOKS[status].label }: { status: Status; label?: string }): ReactNode {
  const { Icon } = LOOKS[status]
  return (
    <span className="status" data-status={status} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  )
}

export type Tone = 'accent' | 'ok' | 'warn' | 'danger'

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  )
}
