import { Command } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { t } from '../../language/translate.ts'
import { ListButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
// Not lazy: what is typed while it loaded would go into the message box.
import { Palette } from './palette.tsx'

const openPalette = (): void => showDialog((close) => <Palette close={close} />)

function PaletteButton(): ReactNode {
  return (
    <ListButton icon={Command} onClick={openPalette}>
      <span className="grow truncate">{t('Commands')}</span>
      <kbd aria-hidden>{formatKeys('Mod+K')}</kbd>
    </ListButton>
  )
}

export default {
  order: 5,
  sidebarTop: [PaletteButton],
  commands: [
    {
      title: t('Show all commands'),
      menu: 'view',
      keys: ['Mod+K', 'Mod+Shift+P'],
      when: () => false,
      run: openPalette,
    },
  ],
} satisfies Feature
