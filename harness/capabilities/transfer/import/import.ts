import path from 'node:path'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { PROGRAMS, type Program } from '../events.ts'
import type { ImportResult } from '../results.ts'
import type { ImportRequest } from '../transfer.ts'
import { bridle } from './formats/bridle.ts'
import { claudeCode } from './formats/claude-code.ts'
import { codex } from './formats/codex.ts'
import { dsh } from './formats/dsh.ts'
import { pi } from './formats/pi.ts'
import { ImportJob, type Format } from './job.ts'
import { openLogFile, type LogFile } from './log-file.ts'
import { findRow, type Row } from './rows.ts'

const FORMATS: Record<Program, Format> = { bridle, dsh, pi, 'claude-code': claudeCode, codex }

const programOf = (row: Row): Program | undefined =>
  (Object.keys(FORMATS) as Program[]).find((program) => FORMATS[program].recognises(row))

async function identify(file: LogFile, signal?: AbortSignal): Promise<Program> {
  const row = await findRow(file, programOf, signal)
  if (row) return programOf(row)!
  const programs = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(Object.values(PROGRAMS))
  throw new BridleError(
    'UNKNOWN_FORMAT',
    `${file.name} is not a session log of ${programs}. A log is UTF-8 text with one JSON object on each line.`,
  )
}

async function read(job: ImportJob, { file, name, signal }: ImportRequest): Promise<Program> {
  using log = await openLogFile(file, name)
  const program = await identify(log, signal)
  await FORMATS[program].read(log, job)
  if (!job.logs[0]?.surface.seqs.length)
    throw new BridleError('EMPTY_LOG', [`${log.name} has no messages to import.`, ...job.notes].join(' '))
  job.finish(program)
  return program
}

export async function importLog(ctx: Context, request: ImportRequest): Promise<ImportResult> {
  const { sessions, store } = ctx
  const job = new ImportJob(ctx, request)
  try {
    const program = await read(job, request)
    for (const { id } of job.logs) store.release(id)
    return { session: job.logs[0]!.summary, program, notes: job.notes }
  } catch (cause) {
    if (job.logs[0]) await sessions.delete(job.logs[0].id)
    if (cause instanceof BridleError) throw cause
    const problem = `Cannot import ${request.name ?? path.basename(request.file)}: ${describeError(cause).message}`
    throw new BridleError('IMPORT_FAILED', problem, { cause })
  }
}
