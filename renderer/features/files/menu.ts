import { AtSign, Copy, ExternalLink, FolderOpen } from 'lucide-react'
import { mentionOf } from '#api/context'
import { editorLink, EDITORS } from '#api/desktop'
import { localFiles, remoteHost } from '../../app/channel.ts'
import { draftOf, updateDraft } from '../../app/state/drafts.ts'
import { useLayout } from '../../app/state/layout.ts'
import { updateTab, type Tab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import type { MenuItem } from '../../ui/menu.tsx'

/** `path` is relative to `cwd`, with forward slashes. */
export function fileMenu(cwd: string, path: string, tab?: Tab): MenuItem[] {
  const whole = `${cwd}/${path}`.replaceAll('/', cwd.startsWith('/') ? '/' : '\\')
  const mention = (into: Tab): void => {
    updateDraft(into, { text: `${draftOf(into).text.trimEnd()} ${mentionOf(path)} `.trimStart() })
    updateTab(into.id, { view: undefined })
  }
  const { editor } = useLayout.getState()
  const edit = (): unknown =>
    localFiles ? localFiles.openInEditor(editor, whole) : location.assign(editorLink(editor, whole))
  return [
    remoteHost
      ? undefined
      : { label: t('Open in {editor}', { editor: EDITORS[editor] }), icon: ExternalLink, run: edit },
    localFiles && { label: t('Show in its folder'), icon: FolderOpen, run: () => localFiles?.showInFolder(whole) },
    tab && { label: t('Mention in the message'), icon: AtSign, run: () => mention(tab) },
    { label: t('Copy the path'), icon: Copy, run: () => navigator.clipboard.writeText(whole) },
  ].filter((item) => item !== undefined)
}
