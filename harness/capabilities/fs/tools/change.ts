import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import type { CardView } from '#core/tools/cards'
import { defineTool, type Tool, type ToolCall } from '#core/tools/tool'
import { seenFiles } from '../events.ts'
import type { FileSystem } from '../fs.ts'
import { diffOf, type Diff } from '../text/diff.ts'
import { encodingOf, type Encoding } from '../text/encoding.ts'
import { splitLines } from '../text/lines.ts'
import { planEdit } from '../text/match.ts'
import { applySplices, spliceLines, type Splice } from '../text/splice.ts'
import { optionalText, pathArguments, shownPath } from './common.ts'

const LARGE_BYTES = 2 ** 20

const Changed = z.object({
  path: z.string(),
  created: z.boolean(),
  added: z.int(),
  removed: z.int(),
  hunks: z.array(z.object({ oldStart: z.int(), newStart: z.int(), lines: z.array(z.string()) })),
})
type Changed = z.infer<typeof Changed>

interface Current {
  /** Absent if there is no file yet. */
  units?: string
  encoding: Encoding
  /** The file is not UTF-8, and nothing says what it is. */
  isUnknown: boolean
}

/** Each stage of a change takes tens of milliseconds on the largest files, so other agents get a turn between them. */
const pauseIfLarge = ({ length }: { length: number }): Promise<void> | undefined =>
  length > LARGE_BYTES ? setImmediate() : undefined

async function versionOf(bytes: Buffer): Promise<string> {
  const hash = createHash('sha256')
  for (let at = 0; at < bytes.length; at += LARGE_BYTES) {
    await pauseIfLarge(bytes)
    hash.update(bytes.subarray(at, at + LARGE_BYTES))
  }
  return hash.digest('hex')
}

const unknownEncoding = (risk: string): BridleError =>
  new BridleError('BAD_ENCODING', `The file is not UTF-8, so ${risk}. Pass its encoding (utf-8 if that is meant).`)

/** Applies the planned splices, if the file is as this agent last saw it. */
export async function change(
  fs: FileSystem,
  call: ToolCall,
  input: { path: string; encoding?: string },
  plan: (current: Current) => Splice[],
): Promise<Changed> {
  const { session } = call.agent
  const file = fs.locate(call, input.path, 'write')
  const path = shownPath(call.agent, file)
  const seen = session.project(seenFiles).get(file)
  const named = input.encoding || seen?.encoding
  let result!: Diff & { created: boolean; version: string }
  await fs.change(call, file, async (before) => {
    if (before?.length && !seen) throw new BridleError('NOT_READ', `${path} exists. Read it before you change it.`)
    if (before && seen && seen.version !== (await versionOf(before))) {
      throw new BridleError(
        'FILE_CHANGED',
        `${path} has changed since you read it. Read it again, and keep that change.`,
      )
    }
    const bytes = before ?? Buffer.alloc(0)
    const encoding = await encodingOf(bytes, named)
    const units = encoding.unitsOf(bytes.subarray(encoding.bomLength))
    const isUnknown = !named && !encoding.bomLength && !isUtf8(bytes)
    await pauseIfLarge(bytes)
    const splices = plan({ units: before && units, encoding, isUnknown })
    await pauseIfLarge(bytes)
    const diff = await diffOf(units, splices, encoding)
    await pauseIfLarge(bytes)
    const edited = applySplices(units, splices)
    await pauseIfLarge(bytes)
    const body = encoding.bytesOf(edited)
    const after = encoding.bomLength ? Buffer.concat([bytes.subarray(0, encoding.bomLength), body]) : body
    result = { ...diff, created: !before, version: await versionOf(after) }
    call.signal.throwIfAborted()
    return after
  })
  const { version, ...changed } = result
  session.append('fs/seen', { path: file, version, encoding: named })
  return { path, ...changed }
}

const diffView = ({ path, created, added, removed, hunks }: Changed): CardView => ({
  card: 'diff',
  path,
  created,
  added,
  removed,
  hunks,
})

const counts = ({ added, removed }: Changed): string => `+${added} -${removed} lines`

export const writeTool = (fs: FileSystem): Tool =>
  defineTool({
    name: 'write',
    description: 'Create a file, with its folders, or replace all of one that you have read. To change part, use edit.',
    input: z.object({ ...pathArguments, content: z.string(), encoding: optionalText }),
    output: Changed,
    card: 'diff',
    title: ({ path }) => path,
    view: (output) => diffView(output),
    execute: (input, call) =>
      change(fs, call, input, ({ units = '', encoding, isUnknown }) => {
        if (isUnknown) throw unknownEncoding('rewriting it would lose the bytes that you could not see')
        const content = encoding.encode(encoding.bomLength ? input.content.replace(/^\uFEFF/, '') : input.content)
        // Content with a CR in it has chosen its own line ends.
        if (!units.includes('\r\n') || content.includes('\r')) return [{ start: 0, end: units.length, units: content }]
        return [spliceLines(units, 0, units.length, splitLines(content))]
      }),
    render: (output) => `${output.created ? 'Created' : 'Wrote'} ${output.path} (${counts(output)}).`,
  })

export const editTool = (fs: FileSystem): Tool =>
  defineTool({
    name: 'edit',
    description:
      'Replace text in a file that you have read. old_string must match one place exactly (without the line numbers), unless replace_all is set: keep it short but unique. Line ends and encoding are kept.',
    input: z.object({
      ...pathArguments,
      old_string: z.string(),
      new_string: z.string(),
      replace_all: z.optional(z.boolean()),
      encoding: optionalText,
    }),
    output: z.extend(Changed, { replacements: z.int(), reindented: z.boolean() }),
    card: 'diff',
    title: ({ path }) => path,
    view: (output) => diffView(output),
    async execute({ old_string: oldText, new_string: newText, replace_all: all, ...input }, call) {
      if (!oldText) throw new BridleError('INVALID_ARGS', 'old_string is empty. To make a file, use write.')
      if (splitLines(oldText).join('\n') === splitLines(newText).join('\n')) {
        throw new BridleError('INVALID_ARGS', 'old_string and new_string are the same, line ends aside.')
      }
      let planned!: ReturnType<typeof planEdit>
      const changed = await change(fs, call, input, ({ units, encoding, isUnknown }) => {
        if (units === undefined) throw new BridleError('NOT_FOUND', `${input.path} does not exist. Make it with write.`)
        if (isUnknown && oldText.includes('\uFFFD'))
          throw unknownEncoding('\uFFFD stands for bytes that cannot be matched')
        // If such text matches, that part of the file is UTF-8.
        if (isUnknown && /\P{ASCII}/u.test(newText) && !/\P{ASCII}/u.test(oldText)) {
          throw unknownEncoding('text beyond ASCII could be written wrongly')
        }
        planned = planEdit(units, encoding, { oldText, newText, all })
        return planned.splices
      })
      return { ...changed, replacements: planned.splices.length, reindented: planned.reindented }
    },
    render(output) {
      const places = output.replacements > 1 ? ` in ${output.replacements} places` : ''
      const summary = `Edited ${output.path}${places} (${counts(output)}).`
      if (!output.reindented) return summary
      const diff = output.hunks.flatMap(({ lines }) => lines).slice(0, 60)
      return `${summary} The file's indentation differed from yours and was followed:\n${diff.join('\n')}`
    },
  })
