import { createElement, Fragment, type ReactNode } from 'react'
import { describeError, type ErrorInfo } from '#api/log'
import { fill, matcher, type Catalogue } from './catalogue.ts'
import { CHOICE_KEY, pickLanguage } from './choice.ts'

/** Fixed for the life of the page. */
export const language = pickLanguage(localStorage.getItem(CHOICE_KEY) ?? 'system', navigator.languages)
document.documentElement.lang = language

/** For dates, which keep the habits of the system's region where it shares the language. */
export const locale = navigator.languages.find((tag) => language === 'en' && /^en-[A-Z]{2}$/.test(tag)) ?? language

// Modules that import this one wait for it, so `t` works in their constants too.
const catalogue: Catalogue | undefined = language === 'en' ? undefined : (await import('./zh-CN.json')).default
const matchHost = catalogue && matcher(catalogue.host)

/** Give it a whole sentence, as a literal: `t('Removed {count file|files} from {name}.', { count, name })`. */
export function t(english: string, values?: Record<string, string | number | null | undefined>): string {
  const text = catalogue?.window[english] ?? english
  return values ? fill(text, values, language).join('') : text
}

/** `t` for a sentence that has elements in it. */
export function rich(english: string, values: Record<string, ReactNode>): ReactNode {
  return createElement(Fragment, null, ...fill(t(english), values, language))
}

/** For the harness's fixed texts. Any other, such as a plugin's, stays as it is. */
export function fromHost<Text extends string | undefined>(english: Text): string | Text {
  return (english && matchHost?.(english)) ?? english
}

/** An error's details are often a provider's or a program's words, so they follow the translation of its code. */
export function errorText(error: unknown): string {
  const isInfo = typeof error === 'object' && error !== null && 'code' in error && 'message' in error
  const { code, message } = isInfo ? (error as ErrorInfo) : describeError(error)
  return catalogue?.host[message] ?? (catalogue?.errors[code] ?? '') + message
}
