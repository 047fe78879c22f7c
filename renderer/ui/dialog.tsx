import { X } from 'lucide-react'
import { Dialog as Modal } from 'radix-ui'
import { useState, type ReactNode } from 'react'
import { create } from 'zustand'
import { t } from '../language/translate.ts'
import { Boundary } from './boundary.tsx'
import { Button, IconButton } from './button.tsx'
import './overlays.css'

interface DialogProps {
  title: string
  description?: ReactNode
  wide?: boolean
  /** Buttons, the main one last. */
  footer?: ReactNode
  onClose(): void
  children?: ReactNode
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, wide, footer, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null)
  return (
    <Modal.Root open onOpenChange={onClose}>
      <Modal.Portal>
        <Modal.Overlay className="dialog-overlay" />
        <Modal.Content
          className="floating dialog"
          data-wide={wide}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
          {...(!description && { 'aria-describedby': undefined })}
        >
          <header>
            <Modal.Title>{title}</Modal.Title>
            {description && <Modal.Description>{description}</Modal.Description>}
          </header>
          {children && (
            <div className="dialog-body stack">
              <Boundary>{children}</Boundary>
            </div>
          )}
          {footer && <footer className="row">{footer}</footer>}
          <IconButton className="dialog-close" icon={X} label={t('Close')} onClick={onClose} />
        </Modal.Content>
      </Modal.Portal>
    </Modal.Root>
  )
}

const useShown = create<{ dialog?: ReactNode }>(() => ({}))

/** Opens a dialog from outside React, as from a menu item or a command. */
export function showDialog(render: (close: () => void) => ReactNode): void {
  useShown.setState({ dialog: render(() => useShown.setState({ dialog: undefined })) })
}

export function ShownDialog(): ReactNode {
  return <Boundary>{useShown((state) => state.dialog)}</Boundary>
}

export function confirm(question: {
  title: string
  description: string
  action: string
  danger?: boolean
}): Promise<boolean> {
  return new Promise((resolve) =>
    showDialog((close) => {
      const answer = (yes: boolean) => (): void => {
        close()
        resolve(yes)
      }
      const buttons = (
        <>
          <Button onClick={answer(false)}>{t('Cancel')}</Button>
          <Button variant={question.danger ? 'danger' : 'primary'} onClick={answer(true)}>
            {question.action}
          </Button>
        </>
      )
      return (
        <Dialog title={question.title} description={question.description} footer={buttons} onClose={answer(false)} />
      )
    }),
  )
}
