import type { ReactNode } from 'react'
import { useEntries, type Command } from '../../app/feature.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { Row, RowGroup } from '../../ui/rows.tsx'

const COMPOSER_KEYS = [
  { title: 'Send, or queue while the agent works', keys: ['Enter'] },
  { title: 'Steer the running turn', keys: ['Mod+Enter'] },
  { title: 'New line', keys: ['Shift+Enter'] },
  { title: 'Stop the agent', keys: ['Esc'] },
  { title: 'Earlier and later messages', keys: ['↑', '↓'] },
]

const TAB_KEYS = [
  { title: 'Switch tabs', keys: ['←', '→'] },
  { title: 'Move the tab', keys: ['Shift+←', 'Shift+→'] },
  { title: 'Close tab', keys: ['Delete'] },
]

function Group({ title, commands }: { title: string; commands: Omit<Command, 'run'>[] }): ReactNode {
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

export default function Shortcuts(): ReactNode {
  return (
    <>
      <Group title="Anywhere" commands={useEntries('commands')} />
      <Group title="In the message box" commands={COMPOSER_KEYS} />
      <Group title="On a tab" commands={TAB_KEYS} />
    </>
  )
}
