import { stat } from 'node:fs/promises'
import * as z from 'zod/mini'
import { splitLines } from '#capabilities/fs/text/lines'
import { spliceLines } from '#capabilities/fs/text/splice'
import { change, editTool, writeTool } from '#capabilities/fs/tools/change'
import { pathArguments } from '#capabilities/fs/tools/common'
import { readTool } from '#capabilities/fs/tools/read'
import { globTool } from '#capabilities/fs/tools/search'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'
import type { CardView } from '#core/tools/cards'
import { alsoAsking, defineTool, type Tool, type ToolCall } from '#core/tools/tool'

const DESCRIPTION = `View, create and edit files. View a file with this tool before you change it.
- view: a file as numbered lines (view_range is [first, last]; -1 is the end), or the files in a folder.
- create: writes file_text.
- str_replace: puts new_str in place of old_str, which must match exactly one place.
- insert: adds new_str after line insert_line (0 is the top).`

const optionalText = z.optional(z.string())
const input = z.object({
  command: z.enum(['view', 'create', 'str_replace', 'insert']),
  ...pathArguments,
  view_range: z.optional(z.array(z.int()).check(z.length(2))),
  file_text: optionalText,
  old_str: optionalText,
  new_str: optionalText,
  insert_line: z.optional(z.int().check(z.nonnegative())),
  encoding: optionalText,
})
type Input = z.infer<typeof input>

const output = z.object({ text: z.string(), view: z.optional(z.unknown()) })
type Output = z.infer<typeof output>

function needed<Name extends keyof Input>(given: Input, name: Name): NonNullable<Input[Name]> {
  const value = given[name]
  if (value === undefined) throw new BridleError('INVALID_ARGS', `${given.command} needs ${name}.`)
  return value as NonNullable<Input[Name]>
}

/** Runs a file tool's body as part of this call, which has already been through the pipeline. */
async function using(tool: Tool, args: object, call: ToolCall): Promise<Output> {
  const checked = tool.input.parse(args)
  const result = await tool.execute(checked, call)
  const rendered = tool.render(result, checked)
  return { text: typeof rendered === 'string' ? rendered : textOf(rendered), view: tool.view?.(result, checked) }
}

/** The offset at which line `count + 1` starts, or the file's length if that is the last line's end. */
function endOfLines(units: string, count: number): number {
  let offset = 0
  for (let line = 0; line < count; line++) {
    if (offset === units.length) throw new BridleError('INVALID_ARGS', `The file has only ${line} lines.`)
    offset = units.indexOf('\n', offset) + 1 || units.length
  }
  return offset
}

export default definePlugin({
  inject: ['attachments', 'fs', 'tools'],
  apply(ctx) {
    const { attachments, fs, tools } = ctx
    const [read, glob, write, edit] = [readTool({ attachments, fs }), globTool(fs), writeTool(fs), editTool(fs)]

    async function view({ path, encoding, view_range: range = [] }: Input, call: ToolCall): Promise<Output> {
      const entry = await stat(fs.locate(call, path, 'read')).catch(() => undefined)
      if (entry?.isDirectory()) return using(glob, { path, pattern: '*' }, call)
      const [offset = 1, last = -1] = range
      if (offset < 1 || (last !== -1 && last < offset)) {
        throw new BridleError('INVALID_ARGS', 'view_range is [first, last], from 1, with -1 for the end.')
      }
      const shown = await using(read, { path, encoding, offset, limit: last < 0 ? undefined : last - offset + 1 }, call)
      return { ...shown, text: shown.text.replace(/Go on with offset (\d+)\.\]$/m, 'Go on with view_range [$1, -1].]') }
    }

    async function insert(given: Input, call: ToolCall): Promise<Output> {
      const [line, text] = [needed(given, 'insert_line'), needed(given, 'new_str')]
      const changed = await change(fs, call, given, ({ units, encoding, isUnknown }) => {
        if (units === undefined) throw new BridleError('NOT_FOUND', `${given.path} does not exist. Create it.`)
        if (isUnknown && /\P{ASCII}/u.test(text)) {
          throw new BridleError('BAD_ENCODING', 'The file is not UTF-8. Pass its encoding to insert text beyond ASCII.')
        }
        const at = endOfLines(units, line)
        const lines = splitLines(encoding.encode(text.replace(/\r?\n$/, '')))
        // A file with no final newline keeps having none.
        const isMidLine = at > 0 && units[at - 1] !== '\n'
        return [spliceLines(units, at, at, isMidLine ? ['', ...lines] : [...lines, ''])]
      })
      return { text: `Inserted after line ${line} of ${changed.path}.`, view: { card: 'diff', ...changed } }
    }

    const editor = defineTool({
      name: 'str_replace_editor',
      description: DESCRIPTION,
      input,
      output,
      card: 'diff',
      title: ({ path }) => path,
      parallel: ({ command }) => command === 'view',
      async execute(given, call) {
        if (given.command === 'view') return view(given, call)
        if (given.command === 'insert') return insert(given, call)
        if (given.command === 'create') return using(write, { ...given, content: needed(given, 'file_text') }, call)
        return using(edit, { ...given, old_string: needed(given, 'old_str'), new_string: given.new_str ?? '' }, call)
      },
      render: ({ text }) => text,
      view: (result) => result.view as CardView,
    })
    tools.register(ctx, editor)

    ctx.on('tools/pre-execute', async (call, next) => {
      if (call.tool !== editor) return next()
      const { command, path, access_reason: reason } = call.input as Input
      const permission = reason && fs.request(call, path, command === 'view' ? 'read' : 'write', reason)
      return alsoAsking(await next(), permission ? [permission] : [])
    })
  },
})
