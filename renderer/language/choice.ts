/** Each under its own name, so that it can be found from any other. */
export const LANGUAGES = { en: 'English', 'zh-CN': '简体中文' }
export type Language = keyof typeof LANGUAGES
export type Choice = Language | 'system'

/** The page's own copy of the choice, since it is needed before there is a connection. */
export const CHOICE_KEY = 'language'

/** The first that Bridle has, of the choice and then the system's languages. */
export function pickLanguage(choice: string, system: readonly string[]): Language {
  for (const tag of [choice, ...system]) {
    if (/^en\b/i.test(tag)) return 'en'
    if (/^zh\b/i.test(tag) && new Intl.Locale(tag).maximize().script === 'Hans') return 'zh-CN'
  }
  return 'en'
}
