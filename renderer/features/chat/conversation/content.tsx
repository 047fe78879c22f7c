import type { ReactNode } from 'react'
import { textOf, type ContentBlock } from '#api/log'
import { Slot } from '../../../app/slot.tsx'

export function isAttachment(block: ContentBlock): boolean {
  return block.attachment !== undefined
}

export function typedText(content: ContentBlock[]): string {
  return textOf(content.filter((block) => !isAttachment(block)))
}

export function Attachments({ content }: { content: ContentBlock[] }): ReactNode {
  const attached = content.filter(isAttachment)
  if (attached.length === 0) return null
  return (
    <div className="chat-attachments">
      {attached.map((block, index) => (
        <Slot key={index} name="attachmentView" block={block} />
      ))}
    </div>
  )
}
