import { useEffect, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { SessionSummary } from '#api/log'
import { useQuery } from '../../app/queries.ts'
import { noteSummaries, useSessions } from '../../app/state/sessions.ts'

const PAGE = 15

interface ProjectSessions {
  /** Undefined while they load. */
  ids?: string[]
  error?: Error
  showMore?: () => void
}

/** Running agents come first and keep their order, so that the list stands still while they work. */
function byRecency(a: SessionSummary, b: SessionSummary): number {
  const [aRuns, bRuns] = [a.status === 'running', b.status === 'running']
  return Number(bRuns) - Number(aRuns) || (aRuns ? b.createdAt - a.createdAt : b.updatedAt - a.updatedAt)
}

export function useProjectSessions(cwd: string): ProjectSessions {
  const [shown, setShown] = useState(PAGE)
  const [until, setUntil] = useState<number>()
  const { data: page, error } = useQuery('sessions.list', {
    cwd,
    parentId: null,
    archived: false,
    until,
    limit: PAGE * 4,
  })
  const known = useSessions(
    useShallow(({ byId }) =>
      Object.values(byId)
        .filter((session) => session.cwd === cwd && !session.parentId && !session.archived)
        .sort(byRecency)
        .map(({ id }) => id),
    ),
  )
  useEffect(() => page && noteSummaries(page), [page])

  const oldest = page?.length === PAGE * 4 ? page.at(-1)!.updatedAt : undefined
  const showMore = (): void => {
    setShown(shown + PAGE * 2)
    if (oldest) setUntil(oldest)
  }
  return {
    ids: page || known.length > 0 ? known.slice(0, shown) : undefined,
    error,
    showMore: known.length > shown || oldest ? showMore : undefined,
  }
}
