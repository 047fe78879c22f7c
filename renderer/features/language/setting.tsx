import { useState, type ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { CHOICE_KEY, LANGUAGES, pickLanguage, type Choice } from '../../language/choice.ts'
import { language, t } from '../../language/translate.ts'
import { Select } from '../../ui/menu.tsx'
import { Row } from '../../ui/rows.tsx'

function follow(choice: Choice): void {
  localStorage.setItem(CHOICE_KEY, choice)
  if (pickLanguage(choice, navigator.languages) !== language) location.reload()
}

/** The harness keeps the choice, since a page's own storage is left behind when `bridle web` takes another port. */
export async function followSavedChoice(): Promise<void> {
  follow(((await call('viewState.get', { key: CHOICE_KEY })) as Choice | undefined) ?? 'system')
}

export function LanguageRow(): ReactNode {
  const [choice, setChoice] = useState(localStorage.getItem(CHOICE_KEY) ?? 'system')
  const named = Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))
  async function choose(value: string): Promise<void> {
    await call('viewState.set', { key: CHOICE_KEY, value })
    setChoice(value)
    follow(value as Choice)
  }
  return (
    <Row title={t('Language')} description={t('The window reloads. Agents go on working.')}>
      <Select
        label={t('Language')}
        variant="secondary"
        value={choice}
        options={[{ value: 'system', label: t('System') }, ...named]}
        onChange={choose}
      />
    </Row>
  )
}
