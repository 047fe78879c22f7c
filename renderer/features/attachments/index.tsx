import { FileText, ImageOff, Paperclip, X } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import type { ContentBlock, ImageBlock } from '#api/log'
import type { Feature } from '../../app/feature.ts'
import { useQuery } from '../../app/queries.ts'
import { useTab } from '../../app/session.tsx'
import { updateDraft, useDraft } from '../../app/state/drafts.ts'
import { errorText, t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { Dialog, showDialog } from '../../ui/dialog.tsx'
import { attempt } from '../../ui/toast.tsx'
import { attachFiles, sendFiles } from './files.ts'
import './attachments.css'

function DraftFiles(): ReactNode {
  const tab = useTab()
  const { attachments } = useDraft(tab)
  if (attachments.length === 0) return null
  return (
    <ul className="draft-files" aria-label={t('Attachments')}>
      {attachments.map(({ name, dataUrl }, index) => (
        <li key={index} className="row file-chip">
          {dataUrl.startsWith('data:image/') ? <img src={dataUrl} alt="" /> : <FileText />}
          <span className="truncate">{name}</span>
          <IconButton
            icon={X}
            label={t('Remove {name}', { name })}
            onClick={() => updateDraft(tab, { attachments: attachments.toSpliced(index, 1) })}
          />
        </li>
      ))}
    </ul>
  )
}

function AttachButton(): ReactNode {
  const tab = useTab()
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <IconButton icon={Paperclip} label={t('Attach files')} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attempt(attachFiles([...(target.files ?? [])], tab))
          target.value = ''
        }}
      />
    </>
  )
}

function StoredImage({ block }: { block: ImageBlock }): ReactNode {
  const { data, error } = useQuery('attachments.read', { hash: block.attachment })
  const image = data && <img src={`data:${block.mediaType};base64,${data}`} alt={t('Attached image')} />
  const enlarge = (): void =>
    showDialog((close) => (
      <Dialog title={t('Image')} wide onClose={close}>
        <div className="whole-image">{image}</div>
      </Dialog>
    ))
  return (
    <button
      type="button"
      className="thumbnail"
      title={error ? errorText(error) : t('Enlarge')}
      disabled={!image}
      onClick={enlarge}
    >
      {error ? <ImageOff /> : image}
    </button>
  )
}

function SentAttachment({ block }: { block: ContentBlock }): ReactNode {
  if (block.type === 'image') return <StoredImage block={block} />
  return (
    <span className="row file-chip">
      <FileText />
      <span className="truncate">{block.name}</span>
    </span>
  )
}

export default {
  order: 5,
  composerTop: [DraftFiles],
  composerControls: [AttachButton],
  composerFiles: [attachFiles],
  send: [sendFiles],
  attachmentView: [SentAttachment],
} satisfies Feature
