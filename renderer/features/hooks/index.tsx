import { TriangleAlert, Webhook } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeHook } from '#api/hooks'
import type { SessionEvent } from '#api/log'
import type { Feature } from '../../app/feature.ts'
import { fromHost } from '../../language/translate.ts'
import { Prose } from '../../ui/prose.tsx'
import { DisclosureLine, useOpen } from '../chat/conversation/disclosure.tsx'

const PREVIEW_CHARS = 200

function HookRow({ event: { seq, data } }: { event: SessionEvent<'hook/ran'> }): ReactNode {
  const [open, toggle] = useOpen(`hook:${seq}`)
  return (
    <>
      <DisclosureLine open={open} toggle={toggle}>
        {data.outcome === 'failed' || data.outcome === 'skipped' ? <TriangleAlert /> : <Webhook />}
        <span className="chat-line-name">{fromHost(describeHook(data))}</span>
        {!open && <span className="truncate faint">{data.text.slice(0, PREVIEW_CHARS)}</span>}
      </DisclosureLine>
      {open && (
        <div className="chat-aside">
          <div className="mono faint">{data.command}</div>
          <Prose text={data.text} />
        </div>
      )}
    </>
  )
}

export default { eventViews: [{ 'hook/ran': HookRow }] } satisfies Feature
