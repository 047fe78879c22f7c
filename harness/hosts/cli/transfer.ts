import { createReadStream, createWriteStream, statSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { addAbortSignal } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { EXPORT_FORMATS } from '#capabilities/transfer/results'
import type {} from '#capabilities/transfer/transfer'
import { Upload } from '#capabilities/transfer/upload'
import { parseOptions, usageError, type Command } from './command.ts'
import { findSession } from './find-session.ts'
import { printable } from './progress.ts'

/** Whole or not at all, so that a failed export leaves an older file as it was. */
async function save(pieces: AsyncIterable<string>, file: string, signal: AbortSignal): Promise<void> {
  const draft = `${file}.${crypto.randomUUID()}`
  try {
    await pipeline(pieces, createWriteStream(draft), { signal })
    await rename(draft, file)
  } finally {
    await rm(draft, { force: true })
  }
}

export const exportSession: Command['run'] = (args, boot) => {
  const { values, positionals } = parseOptions(args, {
    format: { type: 'string' },
    output: { type: 'string', short: 'o' },
  })
  const { output } = values
  const format = EXPORT_FORMATS.find(
    (known) => known === (values.format ?? (/\.html?$/i.test(output ?? '') ? 'html' : 'jsonl')),
  )
  if (positionals.length !== 1) throw usageError('Name one session, by its id or as "last".')
  if (!format) throw usageError(`--format takes one of: ${EXPORT_FORMATS.join(', ')}.`)
  return boot(async (ctx, signal) => {
    const pieces = ctx.transfer.export(findSession(ctx, positionals[0]!), format)
    try {
      await (output ? save(pieces, output, signal) : pipeline(pieces, process.stdout, { signal, end: false }))
      return 0
    } catch (error) {
      if (signal.aborted) return 130
      throw error
    }
  })
}

export const importSession: Command['run'] = (args, boot) => {
  const { values, positionals } = parseOptions(args, { cwd: { type: 'string' } })
  const [file] = positionals
  if (!file || positionals.length > 1) throw usageError('Name one file, or "-" for standard input.')
  return boot(async (ctx, signal) => {
    // A log is read more than once, which a pipe does not allow.
    const piped =
      file === '-' ? process.stdin : statSync(file, { throwIfNoEntry: false })?.isFIFO() && createReadStream(file)
    await using upload = piped ? await Upload.start(ctx.kernel.home) : undefined
    for await (const chunk of piped ? addAbortSignal(signal, piped) : []) await upload!.add(chunk as Buffer)
    const source = upload ? { file: upload.file, name: 'the input' } : { file }
    const { session, notes } = await ctx.transfer.import({ ...source, cwd: values.cwd, fallback: '.', signal })
    for (const note of notes) console.error('%s', printable(note))
    console.log(session.id)
    return 0
  })
}
