import { ChevronRight } from 'lucide-react'
import { use, type ReactNode } from 'react'
import { create } from 'zustand'
import { useSessionScope } from '../../../app/session.tsx'
import { Sought } from '../../../ui/lines.tsx'

const useOpened = create<Record<string, boolean>>(() => ({}))

/** Kept outside the row, which is unmounted whenever it scrolls out of view. The row that Find is at is open. */
export function useOpen(itemKey: string, byDefault = false): [open: boolean, toggle: () => void] {
  const key = `${useSessionScope().log.header.id}:${itemKey}`
  const isFound = use(Sought) !== ''
  const open = (useOpened((opened) => opened[key]) ?? byDefault) || isFound
  return [open, () => useOpened.setState({ [key]: !open })]
}

/** The one line that stands for something that opens. */
export function DisclosureLine({
  open,
  toggle,
  children,
}: {
  open: boolean
  toggle(): void
  children: ReactNode
}): ReactNode {
  return (
    <button className="chat-line" aria-expanded={open} onClick={toggle}>
      {children}
      <ChevronRight className="chevron" />
    </button>
  )
}
