import { Check, ChevronDown, type LucideIcon } from 'lucide-react'
import { ContextMenu as Context, DropdownMenu as Dropdown } from 'radix-ui'
import type { ReactElement, ReactNode } from 'react'
import { t } from '../language/translate.ts'
import { Button } from './button.tsx'
import { attempt } from './toast.tsx'
import './overlays.css'

export interface MenuItem {
  label: string
  description?: string
  icon?: LucideIcon
  /** Makes the item one of a set of choices. */
  checked?: boolean
  danger?: boolean
  disabled?: boolean
  /** A rejection is shown as a toast. */
  run(): unknown
}

export type MenuEntry = MenuItem | { heading: string } | 'separator'

interface MenuProps {
  /** A function is called only once the menu opens. */
  items: MenuEntry[] | (() => MenuEntry[])
  children: ReactElement
}

function Entries({ items, kit }: Pick<MenuProps, 'items'> & { kit: typeof Context | typeof Dropdown }): ReactNode {
  return (typeof items === 'function' ? items() : items).map((entry, index) => {
    if (entry === 'separator') return <kit.Separator key={index} className="menu-separator" />
    if ('heading' in entry) {
      return (
        <kit.Label key={index} className="menu-heading">
          {entry.heading}
        </kit.Label>
      )
    }
    return (
      <kit.Item
        key={index}
        className="menu-item"
        data-danger={entry.danger}
        disabled={entry.disabled}
        onSelect={() => attempt(entry.run())}
        {...(entry.checked !== undefined && { role: 'menuitemradio', 'aria-checked': entry.checked })}
      >
        {entry.icon && <entry.icon />}
        <span className="grow">
          {entry.label}
          {entry.description && <small>{entry.description}</small>}
        </span>
        {entry.checked && <Check />}
      </kit.Item>
    )
  })
}

/** Opens from its child, which must be a button. */
export function Menu({ items, children }: MenuProps): ReactNode {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="floating menu" align="start" sideOffset={4} collisionPadding={8}>
          <Entries items={items} kit={Dropdown} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  )
}

export function ContextMenu({ items, children }: Partial<MenuProps>): ReactNode {
  if (!items) return children
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      <Context.Portal>
        <Context.Content className="floating menu" collisionPadding={8}>
          <Entries items={items} kit={Context} />
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  )
}

interface SelectProps<Value> {
  label: string
  icon?: LucideIcon
  value: Value | undefined
  options: (Omit<MenuItem, 'run' | 'checked'> & { value: Value })[]
  onChange(value: Value): unknown
  variant?: 'ghost' | 'secondary'
  disabled?: boolean
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { label, icon, value, options, onChange, variant = 'ghost', disabled } = props
  const chosen = options.find((option) => option.value === value)
  const shown = chosen?.label ?? value ?? t('Choose')
  const items = options.map((option) => ({ ...option, checked: option === chosen, run: () => onChange(option.value) }))
  return (
    <Menu items={[{ heading: label }, ...items]}>
      <Button
        className="select"
        variant={variant}
        icon={chosen?.icon ?? icon}
        aria-label={`${label}: ${shown}`}
        title={label}
        disabled={disabled}
      >
        <span className="truncate">{shown}</span>
        {!disabled && <ChevronDown className="select-arrow" />}
      </Button>
    </Menu>
  )
}
