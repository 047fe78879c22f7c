import { Clock, Repeat, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { scheduleList, type Schedule } from '#api/team'
import { call } from '../../app/connection.ts'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { locale, t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { PanelSection } from '../../ui/panel-section.tsx'
import { attempt } from '../../ui/toast.tsx'

const dayAndTime = new Intl.DateTimeFormat(locale, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
})

function when({ at, everyMs, left }: Schedule): string {
  if (!everyMs) return dayAndTime.format(at)
  const minutes = everyMs / 60_000
  const period =
    minutes % 1440 === 0
      ? t('{days}d', { days: minutes / 1440 })
      : minutes % 60 === 0
        ? t('{hours}h', { hours: minutes / 60 })
        : t('{minutes}m', { minutes })
  return t('{dayAndTime} · every {period} · {left} left', { dayAndTime: dayAndTime.format(at), period, left })
}

export function Schedules(): ReactNode {
  const { id } = useSession()
  const { readOnly } = useSessionScope()
  const schedules = useProjection(scheduleList)
  if (schedules.length === 0) return null
  return (
    <PanelSection title={t('Schedules')}>
      <ul className="agenda-list">
        {schedules.map((schedule) => (
          <li key={schedule.id}>
            {schedule.everyMs ? <Repeat /> : <Clock />}
            <div className="grow">
              <p className="agenda-clamp" title={schedule.prompt}>
                {schedule.prompt}
              </p>
              <small>{when(schedule)}</small>
            </div>
            {!readOnly && (
              <IconButton
                icon={X}
                label={t('Cancel this schedule')}
                onClick={() => attempt(call('schedules.cancel', { id, scheduleId: schedule.id }))}
              />
            )}
          </li>
        ))}
      </ul>
    </PanelSection>
  )
}
