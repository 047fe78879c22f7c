import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { ListButton } from '../ui/button.tsx'
import { openPage, useLayout } from './state/layout.ts'

/** A sidebar entry that opens a page, or closes it again. `children` stand at its far end. */
export function PageLink({
  page,
  icon,
  title,
  children,
}: {
  page: string
  icon: LucideIcon
  title: string
  children?: ReactNode
}): ReactNode {
  const isOpen = useLayout((layout) => layout.page === page)
  return (
    <ListButton icon={icon} aria-current={isOpen && 'page'} onClick={() => openPage(isOpen ? undefined : page)}>
      <span className="grow truncate">{title}</span>
      {children}
    </ListButton>
  )
}
