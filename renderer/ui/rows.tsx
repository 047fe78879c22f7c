import type { ReactNode } from 'react'
import './surfaces.css'

/** A titled box of `Row`s, as on a Settings page. */
export function RowGroup({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="row-group" aria-label={title}>
      <h3>{title}</h3>
      <div>{children}</div>
    </section>
  )
}

/** `children` are the row's controls. */
export function Row({
  title,
  description,
  children,
}: {
  title: ReactNode
  description?: ReactNode
  children?: ReactNode
}): ReactNode {
  return (
    <div className="row row-group-row">
      <div className="grow">
        {title}
        {description && <small>{description}</small>}
      </div>
      {children}
    </div>
  )
}
