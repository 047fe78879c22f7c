import { globSync, rmSync } from 'node:fs'
import path from 'node:path'
import { salvageCheckpoints } from '#capabilities/checkpoints/providers/salvage'
import { MIGRATIONS as DIGESTS } from '#capabilities/learn/providers/digests'
import { derived, repair, type Salvage } from '#capabilities/persistence/repair'
import { salvageSessions } from '#capabilities/persistence/salvage-sessions'
import { MIGRATIONS as INDEX } from '#capabilities/search/providers/text-index'
import { salvageState } from '#capabilities/state/salvage'

const SALVAGES: Record<string, Salvage> = {
  'search.db': derived(INDEX),
  'learn.db': {
    ...derived(DIGESTS),
    isSound: (database) => !database.prepare('SELECT 1 FROM digests WHERE NOT json_valid(json)').get(),
  },
  'sessions.db': salvageSessions,
  'state.db': salvageState,
  'checkpoints/*.db': salvageCheckpoints,
}

/** Gives a report for each database that was damaged. */
export function* repairHome(home: string): Generator<string> {
  const folder = path.join(home, 'damaged', new Date().toISOString().replaceAll(':', '-'))
  const find = (pattern: string): string[] => globSync(pattern, { cwd: home }).map((name) => path.join(home, name))
  for (const [pattern, salvage] of Object.entries(SALVAGES)) {
    for (const file of find(pattern)) {
      const report = repair(file, salvage, folder)
      if (!report) continue
      // They may hold events that the sessions no longer have.
      if (salvage === salvageSessions) for (const stale of find('{search,learn}.db*')) rmSync(stale)
      yield report
    }
  }
}
