import type { Feature } from '../../app/feature.ts'
import { addProjects } from '../../app/state/projects.ts'
import { attempt } from '../../ui/toast.tsx'
import { DropZone } from './drop-zone.tsx'
import { pickFolders } from './folder-picker.tsx'
import { ProjectList } from './project-list.tsx'
import './projects.css'

export default {
  order: 10,
  start: [() => window.bridle?.onOpenFolder((path) => attempt(addProjects([path])))],
  sidebarMain: [ProjectList],
  overlays: [DropZone],
  commands: [{ title: 'Add a project', menu: 'file', keys: ['Mod+O'], run: () => pickFolders() }],
} satisfies Feature
