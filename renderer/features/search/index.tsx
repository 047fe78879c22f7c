import { Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { ListButton } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import { SearchDialog } from './search-dialog.tsx'

const openSearch = (): void => showDialog((close) => <SearchDialog close={close} />)

function SearchButton(): ReactNode {
  return (
    <ListButton icon={Search} onClick={openSearch}>
      Search
    </ListButton>
  )
}

export default {
  sidebarTop: [SearchButton],
  commands: [{ title: 'Search all sessions', menu: 'edit', keys: ['Mod+Shift+F'], run: openSearch }],
} satisfies Feature
