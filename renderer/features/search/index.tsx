import { Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { formatKeys } from '../../app/shortcuts.ts'
import { t } from '../../language/translate.ts'
import { ListButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import { SearchDialog } from './search-dialog.tsx'

const openSearch = (): void => showDialog((close) => <SearchDialog close={close} />)

function SearchButton(): ReactNode {
  return (
    <ListButton icon={Search} onClick={openSearch}>
      <span className="grow truncate">{t('Search')}</span>
      <kbd aria-hidden>{formatKeys('Mod+Shift+F')}</kbd>
    </ListButton>
  )
}

export default {
  sidebarTop: [SearchButton],
  commands: [{ title: t('Search all sessions'), menu: 'edit', keys: ['Mod+Shift+F'], run: openSearch }],
} satisfies Feature
