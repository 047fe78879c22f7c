import { language, t } from '../language/translate.ts'

// Chinese has no unit below 万, ten thousand, so a smaller number is shown whole.
const digits = language === 'en' ? 3 : 4
const compact = new Intl.NumberFormat(language, { notation: 'compact', maximumSignificantDigits: digits })

/** 41200 as `41.2k`. */
export function formatCount(count: number): string {
  return compact.format(count).replace('K', 'k')
}

export function formatDuration(ms: number): string {
  if (ms < 9950) return t('{seconds}s', { seconds: Math.max(0.1, ms / 1000).toFixed(1) })
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return t('{seconds}s', { seconds })
  const minutes = Math.floor(seconds / 60)
  return minutes < 60
    ? t('{minutes}m {seconds}s', { minutes, seconds: seconds % 60 })
    : t('{hours}h {minutes}m', { hours: Math.floor(minutes / 60), minutes: minutes % 60 })
}

/** How long ago, in one unit: `now`, `5m`, `3h`, `12d`. */
export function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 1) return t('now')
  if (minutes < 60) return t('{minutes}m', { minutes })
  return minutes < 1440
    ? t('{hours}h', { hours: Math.floor(minutes / 60) })
    : t('{days}d', { days: Math.floor(minutes / 1440) })
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}

/** US dollars, to the cent. */
export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? '<$0.01' : `$${dollars.toFixed(2)}`
}
