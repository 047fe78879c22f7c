import { BridleError } from '#core/errors'
import type { Session } from '#core/session/session'

const MAX_LENGTH = 120

export const cleanTitle = (text: string): string =>
  text
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_LENGTH)
    .toWellFormed()

export function rename(session: Session, text: string): void {
  const title = cleanTitle(text)
  if (!title) throw new BridleError('BAD_INPUT', 'A title cannot be blank.')
  session.append('session/titled', { title })
}
