import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '#api/context'
import type { Sending } from '../../app/feature.ts'
import { draftOf, updateDraft, type DraftAttachment } from '../../app/state/drafts.ts'
import type { Tab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'

declare module '../../app/state/drafts.ts' {
  interface DraftAttachment {
    size: number
    dataUrl: string
  }
}

function read(file: File): Promise<DraftAttachment> {
  const { name, size } = file
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('load', () => resolve({ name, size, dataUrl: reader.result as string }))
    reader.addEventListener('error', () =>
      reject(new Error(t('{name} cannot be read: {message}', { name, message: reader.error?.message }))),
    )
    reader.readAsDataURL(file)
  })
}

export async function attachFiles(files: File[], tab: Tab): Promise<void> {
  const all = [...draftOf(tab).attachments, ...files]
  if (all.length > MAX_ATTACHMENTS || all.reduce((total, { size }) => total + size, 0) > MAX_ATTACHMENT_BYTES) {
    throw new Error(
      t('A message can have {maxAttachments} files, of {maxAttachmentBytes} MB in all.', {
        maxAttachments: MAX_ATTACHMENTS,
        maxAttachmentBytes: MAX_ATTACHMENT_BYTES / 1e6,
      }),
    )
  }
  const added = await Promise.all(files.map(read))
  updateDraft(tab, { attachments: [...draftOf(tab).attachments, ...added] })
}

export function sendFiles({ message, draft }: Sending, next: () => Promise<void>): Promise<void> {
  message.files = draft.attachments.map(({ name, dataUrl }) => ({ name, base64: dataUrl.split(';base64,')[1] ?? '' }))
  return next()
}
