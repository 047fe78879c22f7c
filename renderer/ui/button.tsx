import { Check, Copy, type LucideIcon } from 'lucide-react'
import { useState, type ComponentProps, type ReactNode } from 'react'
import { t } from '../language/translate.ts'
import { attempt } from './toast.tsx'
import './controls.css'

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
  icon?: LucideIcon
}

export function Button({
  variant = 'secondary',
  icon: Icon,
  className = '',
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button ${className}`} data-variant={variant} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}

/** `label` is both the tooltip and the name that a screen reader says. */
export function IconButton({
  label,
  className = '',
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="ghost" className={`icon-button ${className}`} aria-label={label} title={label} {...rest} />
}

export function CopyButton({ text, label = t('Copy') }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false)
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? t('Copied') : label}
      onClick={() => attempt(navigator.clipboard.writeText(text).then(() => setCopied(true)))}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  )
}

/** A full-width row of a sidebar, a panel or a list. */
export function ListButton({ icon: Icon, className = '', children, ...rest }: Omit<ButtonProps, 'variant'>): ReactNode {
  return (
    <button type="button" className={`list-button ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}
