import { create } from 'zustand'
import { call } from '../../app/connection.ts'
import { useLayout } from '../../app/state/layout.ts'
import { openSession } from '../../app/state/tabs.ts'
import { attempt } from '../../ui/toast.tsx'

interface Selection {
  /** The job that the bottom panel shows, by session id. */
  jobs: Record<string, string | undefined>
  terminalId?: string
  /** The person has just asked for the terminal, so it takes the focus, and a shell opens if there is none. */
  wantsTerminal: boolean
}

export const useSelection = create<Selection>(() => ({ jobs: {}, wantsTerminal: false }))

/** With no job, the panel follows the newest. */
export function selectJob(sessionId: string, jobId?: string): void {
  useSelection.setState(({ jobs }) => ({ jobs: { ...jobs, [sessionId]: jobId } }))
}

export function showJob(sessionId: string, jobId: string): void {
  selectJob(sessionId, jobId)
  useLayout.setState({ bottomPanel: 'jobs' })
}

export function noteTerminalOpenings(): void {
  useLayout.subscribe(({ bottomPanel }, before) => {
    if (bottomPanel !== before.bottomPanel) useSelection.setState({ wantsTerminal: bottomPanel === 'terminal' })
  })
}

export function openChild(id: string): void {
  attempt(call('sessions.get', { id }).then(openSession))
}
