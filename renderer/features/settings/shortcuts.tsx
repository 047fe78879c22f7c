import type { ReactNode } from 'react'
import { useEntries, type Command } from '../../app/feature.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { t } from '../../language/translate.ts'
import { Row, RowGroup } from '../../ui/rows.tsx'

const COMPOSER_KEYS = [
  { title: t('Send, or queue while the agent works'), keys: ['Enter'] },
  { title: t('Steer the running turn'), keys: ['Mod+Enter'] },
  { title: t('New line'), keys: ['Shift+Enter'] },
  { title: t('Stop the agent'), keys: ['Esc'] },
  { title: t('Earlier and later messages'), keys: ['↑', '↓'] },
]

const TAB_KEYS = [
  { title: t('Switch tabs'), keys: ['←', '→'] },
  { title: t('Move the tab'), keys: ['Shift+←', 'Shift+→'] },
  { title: t('Close tab'), keys: ['Delete'] },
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
      <Group title={t('Anywhere')} commands={useEntries('commands')} />
      <Group title={t('In the message box')} commands={COMPOSER_KEYS} />
      <Group title={t('On a tab')} commands={TAB_KEYS} />
    </>
  )
}
