import { Monitor, Moon, Sun } from 'lucide-react'
import type { ReactNode } from 'react'
import { entriesOf } from '../../app/feature.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { useLayout } from '../../app/state/layout.ts'
import { Select } from '../../ui/menu.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'

const COMPOSER_KEYS = [
  { title: 'Send, or queue while the agent works', keys: ['Enter'] },
  { title: 'Steer the running turn', keys: ['Mod+Enter'] },
  { title: 'New line', keys: ['Shift+Enter'] },
  { title: 'Stop the agent', keys: ['Esc'] },
]

function Shortcuts({ title, commands }: { title: string; commands: { title: string; keys?: string[] }[] }): ReactNode {
  return (
    <RowGroup title={title}>
      {commands.map(
        (command) =>
          command.keys && (
            <Row key={command.title} title={command.title}>
              {command.keys.map((keys) => (
                <kbd key={keys} className="badge">
                  {formatKeys(keys)}
                </kbd>
              ))}
            </Row>
          ),
      )}
    </RowGroup>
  )
}

export function General(): ReactNode {
  return (
    <>
      <RowGroup title="Appearance">
        <Row title="Theme">
          <Select
            label="Theme"
            variant="secondary"
            value={useLayout((layout) => layout.theme)}
            options={[
              { value: 'system', label: 'System', icon: Monitor },
              { value: 'light', label: 'Light', icon: Sun },
              { value: 'dark', label: 'Dark', icon: Moon },
            ]}
            onChange={(theme) => useLayout.setState({ theme })}
          />
        </Row>
      </RowGroup>
      <Shortcuts title="Keys in the message box" commands={COMPOSER_KEYS} />
      <Shortcuts title="Keys anywhere" commands={entriesOf('commands')} />
    </>
  )
}
