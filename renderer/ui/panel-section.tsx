import { ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import './surfaces.css'

interface PanelSectionProps {
  title: string
  /** Beside the title: a count, or icon buttons. */
  aside?: ReactNode
  children: ReactNode
}

export function PanelSection({ title, aside, children }: PanelSectionProps): ReactNode {
  const [open, setOpen] = useState(true)
  return (
    <section className="panel-section" aria-label={title}>
      <header className="row">
        <button className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          {title}
          <ChevronRight className="chevron" />
        </button>
        {aside}
      </header>
      {open && <div className="panel-section-body">{children}</div>}
    </section>
  )
}
