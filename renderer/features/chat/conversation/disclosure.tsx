import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { useSessionScope } from '../../../app/session.tsx'

const useOpened = create<Record<string, boolean>>(() => ({}))

/** Kept outside the row, which is unmounted whenever it scrolls out of view. */
export function useOpen(itemKey: string, byDefault = false): [open: boolean, toggle: () => void] {
  const key = `${useSessionScope().log.header.id}:${itemKey}`
  const open = useOpened((opened) => opened[key]) ?? byDefault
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
