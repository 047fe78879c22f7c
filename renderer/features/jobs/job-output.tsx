import type { Terminal } from '@xterm/xterm'
import { useCallback, useEffect, useState, type ReactNode } from 'react'
import type { Job } from '#api/jobs'
import { t } from '../../language/translate.ts'
import { Xterm } from './xterm.tsx'

const RESET = '\x1bc'

/** Returns the function that brings `terminal` up to a job's output, by writing only what is new. */
function follower(terminal: Terminal): (output: string, length: number) => void {
  let shown = 0
  return (output, length) => {
    const added = length - shown
    shown = length
    // Replay can go back, and a flood can run past what the projection keeps.
    if (added < 0 || added > output.length) terminal.write(RESET + output)
    else if (added > 0) terminal.write(output.slice(-added))
  }
}

export default function JobOutput({ job: { kind, output, outputLength } }: { job: Job }): ReactNode {
  const [show, setShow] = useState<ReturnType<typeof follower>>()
  const connect = useCallback((terminal: Terminal) => {
    setShow(() => follower(terminal))
    return () => setShow(undefined)
  }, [])
  useEffect(() => show?.(output, outputLength), [show, output, outputLength])
  return <Xterm label={t('Output')} readOnly agentSized={kind === 'terminal'} connect={connect} />
}
