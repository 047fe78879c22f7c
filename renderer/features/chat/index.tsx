import { Folder, MessageSquare, MessageSquarePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { useTab } from '../../app/session.tsx'
import { useProjects } from '../../app/state/projects.ts'
import { updateTab } from '../../app/state/tabs.ts'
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
      label="Project"
      variant="secondary"
      icon={Folder}
      value={tab.cwd}
      options={options}
      onChange={(cwd) => updateTab(tab.id, { cwd })}
    />
  )
  return (
    <>
      <EmptyState icon={MessageSquarePlus} title={`New agent in ${baseName(tab.cwd)}`} action={picker}>
        Describe a task or ask a question. Other agents can work beside this one, each in its own tab.
      </EmptyState>
      <Composer />
    </>
  )
}

function Chat(): ReactNode {
  const { id, seq } = useTab()
  return (
    <>
      <Conversation reveal={seq} onRevealed={() => updateTab(id, { seq: undefined })} />
      <Composer />
    </>
  )
}

export default {
  order: 0,
  newTab: [NewAgent],
  sessionViews: [{ id: 'chat', title: 'Chat', icon: MessageSquare, Component: Chat, showsTail: true }],
} satisfies Feature
