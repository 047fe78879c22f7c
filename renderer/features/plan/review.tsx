import { ClipboardCheck, ClipboardList } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { SessionEvent } from '#api/log'
import type { PlanVerdict } from '#api/team'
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
    <Callout icon={ClipboardList} tone="accent" title="Review the plan">
      <PlanText plan={details.plan} />
      <form
        className="row plan-verdict"
        onSubmit={(event) => {
          event.preventDefault()
          answer({ accepted: false, comment })
        }}
      >
        <Button variant="primary" onClick={() => answer({ accepted: true, comment })}>
          Accept and start
        </Button>
        <input
          className="input grow"
          aria-label="Comment on the plan"
          placeholder="What should change?"
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        <Button type="submit">Keep planning</Button>
      </form>
    </Callout>
  )
}

export function ReviewedPlan({ event }: { event: SessionEvent<'plan/reviewed'> }): ReactNode {
  const { plan, accepted, comment } = event.data
  return (
    <div className="plan-reviewed">
      <Callout icon={accepted ? ClipboardCheck : ClipboardList} title={accepted ? 'Plan accepted' : 'Plan sent back'}>
        {comment && <p>{comment}</p>}
        <details>
          <summary className="faint">The plan</summary>
          <PlanText plan={plan} />
        </details>
      </Callout>
    </div>
  )
}
