import { Folder, MessageSquare, MessageSquarePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { Feature } from '../../app/feature.ts'
import { useTab } from '../../app/session.tsx'
import { openPage } from '../../app/state/layout.ts'
import { useProjects } from '../../app/state/projects.ts'
import { focusedTab, hasFocusedSession, updateTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { baseName } from '../../ui/format.ts'
import { Select } from '../../ui/menu.tsx'
import { Composer } from './composer/composer.tsx'
import { Conversation } from './conversation/conversation.tsx'

function NewAgent(): ReactNode {
  const tab = useTab()
  const projects = useProjects((state) => state.projects)
  const options = projects.map(({ path, name }) => ({ value: path, label: name, description: path }))
  const picker = projects.length > 1 && (
    <Select
      label={t('Project')}
      variant="secondary"
      icon={Folder}
      value={tab.cwd}
      options={options}
      onChange={(cwd) => updateTab(tab.id, { cwd })}
    />
  )
  return (
    <>
      <EmptyState
        icon={MessageSquarePlus}
        title={t('New agent in {name}', { name: baseName(tab.cwd) })}
        action={picker}
      >
        {t('Describe a task or ask a question. Other agents can work beside this one, each in its own tab.')}
      </EmptyState>
      <Composer />
    </>
  )
}

/** The tab that shows the Find bar. */
const useFinding = create<{ tabId?: string; round: number }>(() => ({ round: 0 }))

function openFind(): void {
  const tab = focusedTab()
  if (!tab) return
  openPage()
  updateTab(tab.id, { view: undefined })
  useFinding.setState(({ round }) => ({ tabId: tab.id, round: round + 1 }))
}

function Chat(): ReactNode {
  const { id, seq } = useTab()
  const { tabId, round } = useFinding()
  const find = tabId === id ? { round, close: () => useFinding.setState({ tabId: undefined }) } : undefined
  return (
    <>
      <Conversation find={find} reveal={seq} onRevealed={() => updateTab(id, { seq: undefined })} />
      <Composer />
    </>
  )
}

export default {
  order: 0,
  newTab: [NewAgent],
  commands: [
    { title: t('Find in the conversation'), menu: 'edit', keys: ['Mod+F'], when: hasFocusedSession, run: openFind },
  ],
  sessionViews: [{ id: 'chat', title: t('Chat'), icon: MessageSquare, Component: Chat, showsTail: true }],
} satisfies Feature
