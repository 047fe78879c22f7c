import { Monitor, Moon, Sun } from 'lucide-react'
import type { ReactNode } from 'react'
import { EDITORS, type Editor } from '#api/desktop'
import { useLayout } from '../../app/state/layout.ts'
import { Select } from '../../ui/menu.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'

export default function General(): ReactNode {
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
      <RowGroup title="Files">
        <Row title="Editor" description="Opens a file from the Files view.">
          <Select
            label="Editor"
            variant="secondary"
            value={useLayout((layout) => layout.editor)}
            options={Object.entries(EDITORS).map(([value, label]) => ({ value: value as Editor, label }))}
            onChange={(editor) => useLayout.setState({ editor })}
          />
        </Row>
      </RowGroup>
    </>
  )
}
