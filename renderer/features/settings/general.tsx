import { Monitor, Moon, Sun } from 'lucide-react'
import type { ReactNode } from 'react'
import { EDITORS, type Editor } from '#api/desktop'
import { useLayout } from '../../app/state/layout.ts'
import { t } from '../../language/translate.ts'
import { Select } from '../../ui/menu.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { LanguageRow } from '../language/setting.tsx'

export default function General(): ReactNode {
  return (
    <>
      <RowGroup title={t('Appearance')}>
        <Row title={t('Theme')}>
          <Select
            label={t('Theme')}
            variant="secondary"
            value={useLayout((layout) => layout.theme)}
            options={[
              { value: 'system', label: t('System'), icon: Monitor },
              { value: 'light', label: t('Light'), icon: Sun },
              { value: 'dark', label: t('Dark'), icon: Moon },
            ]}
            onChange={(theme) => useLayout.setState({ theme })}
          />
        </Row>
        <LanguageRow />
      </RowGroup>
      <RowGroup title={t('Files')}>
        <Row title={t('Editor')} description={t('Opens a file from the Files view.')}>
          <Select
            label={t('Editor')}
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
