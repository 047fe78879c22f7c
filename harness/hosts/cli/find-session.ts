import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'

/** `last` is the newest session that has no parent: in `cwd`, if one is given. */
export function findSession(ctx: Context, idOrLast: string, cwd?: string): string {
  if (idOrLast !== 'last') return ctx.sessions.header(idOrLast).id
  const [newest] = ctx.store.list({ cwd, parentId: null, limit: 1 })
  if (newest) return newest.id
  throw new BridleError('NO_SESSION', cwd ? `There is no session in ${cwd} yet.` : 'There is no session yet.')
}
