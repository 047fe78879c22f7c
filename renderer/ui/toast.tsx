import { CircleAlert, Info, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { errorText, t } from '../language/translate.ts'
import './overlays.css'

interface Toast {
  message: string
  tone?: 'danger'
  action?: { label: string; run(): unknown }
}

const SHOWN_MS = 8000
const MAX_SHOWN = 4

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown !== gone) }))
}

/** An error stays until it is dismissed. */
export function toast(message: string, options: Omit<Toast, 'message'> = {}): void {
  const added = { message, ...options }
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((shown) => shown.message !== message), added].slice(-MAX_SHOWN),
  }))
  if (!added.tone) setTimeout(() => dismiss(added), SHOWN_MS)
}

/** For work that a click starts and nothing awaits: a failure becomes a toast. */
export function attempt(work: unknown): void {
  Promise.resolve(work).catch((error: unknown) => toast(errorText(error), { tone: 'danger' }))
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" aria-live="polite">
      {useToasts((state) => state.toasts).map((shown) => (
        <div key={shown.message} className="floating toast" data-tone={shown.tone} role={shown.tone && 'alert'}>
          {shown.tone ? <CircleAlert /> : <Info />}
          <span className="grow">{shown.message}</span>
          {shown.action && (
            <button
              className="toast-action"
              onClick={() => {
                dismiss(shown)
                attempt(shown.action?.run())
              }}
            >
              {shown.action.label}
            </button>
          )}
          <button className="faint" aria-label={t('Dismiss')} onClick={() => dismiss(shown)}>
            <X />
          </button>
        </div>
      ))}
    </div>
  )
}
