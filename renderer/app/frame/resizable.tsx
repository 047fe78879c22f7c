import { useRef, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react'
import { useLayout } from '../state/layout.ts'

const MIN_SIZE = 160
const KEY_STEP = 16

const GROWING_KEYS = { left: 'ArrowLeft', right: 'ArrowRight', top: 'ArrowUp' }

interface ResizableProps {
  size: 'sidebarSize' | 'rightPanelSize' | 'bottomPanelSize' | 'splitSize'
  /** The edge that is dragged. */
  edge: keyof typeof GROWING_KEYS
  label: string
  className: string
  children: ReactNode
}

/** A panel whose size the layout remembers. CSS sets its upper limit. */
export function Resizable({ size, edge, label, className, children }: ResizableProps): ReactNode {
  const panel = useRef<HTMLDivElement>(null)
  const pixels = useLayout((layout) => layout[size])
  const dimension = edge === 'top' ? 'height' : 'width'
  const resize = (wanted: number): void => useLayout.setState({ [size]: Math.max(MIN_SIZE, Math.round(wanted)) })

  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void => {
    if (!currentTarget.hasPointerCapture(pointerId)) return
    const box = panel.current!.getBoundingClientRect()
    resize({ left: box.right - clientX, right: clientX - box.left, top: box.bottom - clientY }[edge])
  }
  const step = ({ key }: KeyboardEvent): void => {
    if (!key.startsWith('Arrow')) return
    resize(panel.current!.getBoundingClientRect()[dimension] + (key === GROWING_KEYS[edge] ? KEY_STEP : -KEY_STEP))
  }

  return (
    <div ref={panel} className={`resizable ${className}`} style={{ [dimension]: pixels }}>
      {children}
      <div
        className="resize-handle"
        data-edge={edge}
        role="separator"
        tabIndex={0}
        aria-label={label}
        aria-orientation={edge === 'top' ? 'horizontal' : 'vertical'}
        aria-valuenow={pixels ?? 0}
        aria-valuemax={screen[dimension]}
        onPointerDown={(event) => {
          event.preventDefault()
          event.currentTarget.setPointerCapture(event.pointerId)
        }}
        onPointerMove={drag}
        onKeyDown={step}
      />
    </div>
  )
}
