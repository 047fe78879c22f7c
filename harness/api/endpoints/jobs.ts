import * as z from 'zod/mini'
import type { TerminalInfo } from '#capabilities/terminals/info'
import { feed, method } from '../define.ts'
import { sessionId } from './sessions.ts'

const MAX_INPUT_CHARS = 1_000_000

const job = z.object({ id: sessionId, jobId: z.string() })
const terminal = z.object({ id: z.string() })
const cells = z.int().check(z.positive(), z.maximum(2000))

/** Jobs and their output are read from the log, with `jobList`. Terminals are live only. */
export const jobEndpoints = {
  'jobs.stop': method(job).returns(),
  /** Stops the job if it runs, and repeats the call that started it, approval included. */
  'jobs.rerun': method(job).returns(),
  /** The open terminals, now and after each change. */
  'terminals.list': feed(z.object({})).returns<TerminalInfo[]>(),
  /** Opens the person's own shell, outside the sandbox. */
  'terminals.open': method(z.object({ cwd: z.string() })).returns<TerminalInfo>(),
  /** First what it has printed so far, then what follows. */
  'terminals.output': feed(terminal).returns<string>(),
  'terminals.write': method(z.extend(terminal, { text: z.string().check(z.maxLength(MAX_INPUT_CHARS)) })).returns(),
  'terminals.resize': method(z.extend(terminal, { cols: cells, rows: cells })).returns(),
  'terminals.close': method(terminal).returns(),
}
