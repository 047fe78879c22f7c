import { ClipboardCheck, ClipboardList } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { SessionEvent } from '#api/log'
import type { PlanVerdict } from '#api/team'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { Markdown } from '../../ui/markdown.tsx'

function PlanText({ plan }: { plan: string }): ReactNode {
  return (
    <div className="plan-text" tabIndex={0}>
      <Markdown text={plan} />
    </div>
  )
}

export function PlanReview({
  details,
  answer,
}: {
  details: { plan: string }
  answer(verdict: PlanVerdict): void
}): ReactNode {
  const [comment, setComment] = useState('')
  return (
    <Callout icon={ClipboardList} tone="accent" title={t('Review the plan')}>
      <PlanText plan={details.plan} />
      <form
        className="row plan-verdict"
        onSubmit={(event) => {
          event.preventDefault()
          answer({ accepted: false, comment })
        }}
      >
        <Button variant="primary" onClick={() => answer({ accepted: true, comment })}>
          {t('Accept and start')}
        </Button>
        <input
          className="input grow"
          aria-label={t('Comment on the plan')}
          placeholder={t('What should change?')}
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        <Button type="submit">{t('Keep planning')}</Button>
      </form>
    </Callout>
  )
}

export function ReviewedPlan({ event }: { event: SessionEvent<'plan/reviewed'> }): ReactNode {
  const { plan, accepted, comment } = event.data
  return (
    <div className="plan-reviewed">
      <Callout
        icon={accepted ? ClipboardCheck : ClipboardList}
        title={accepted ? t('Plan accepted') : t('Plan sent back')}
      >
        {comment && <p>{comment}</p>}
        <details>
          <summary className="faint">{t('The plan')}</summary>
          <PlanText plan={plan} />
        </details>
      </Callout>
    </div>
  )
}
