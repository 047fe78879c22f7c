export const SESSION_PREFIX = 'session:'

/** An `@` that follows a letter or digit of an address is not a mention; one that follows Chinese text is. */
const MENTION = /(?<![\w.+@/-])@(?:"([^"\n]+)"(\S*)|([^\s"，。；！？、]+))/g

export interface Mention {
  /** A path, or `session:ID`. */
  target: string
  /** From `:10-20` or `#L10-L20`. */
  firstLine?: number
  lastLine?: number
}

function withLines(text: string): Mention {
  const [, target, first, last] = /^(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?$/.exec(text) ?? []
  return target ? { target, firstLine: Number(first), lastLine: last ? Number(last) : undefined } : { target: text }
}

/** For each mention, what it may mean, most literal first: a name may itself end in punctuation or a number. */
export function mentionsIn(text: string): Mention[][] {
  return Array.from(text.matchAll(MENTION), ([, quoted, after = '', bare = '']) => {
    const whole = quoted ? quoted + after : bare
    const trimmed = whole.replace(/(?:['’]s)?[.,;:!?)\]}'`）：]{0,9}$/, '')
    return [{ target: whole }, { target: trimmed }, withLines(trimmed), ...(quoted ? [{ target: quoted }] : [])]
  })
}

export const mentionOf = (target: string): string => (/[\s，。；！？、]/.test(target) ? `@"${target}"` : `@${target}`)
