import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { isCollection, parseDocument, type Document } from 'yaml'
import * as z from 'zod/mini'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { validate } from '#core/validate'
import { realPath } from '#native-sandbox/paths'
import { replaceFile } from './replace-file.ts'
import type { Settings } from './settings.ts'

type Values = Record<string, unknown>

const MAX_BYTES = 1_000_000
const BOM = '\uFEFF'

function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats) return ''
  if (stats.size > MAX_BYTES) throw new Error('it is larger than 1 MB')
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
  } catch (error) {
    throw error instanceof TypeError ? new Error('it is not UTF-8 text. Save it as UTF-8') : error
  }
}

function parse(text: string): Document {
  const document = parseDocument(text.replace(BOM, '').replaceAll(/\r\n?/g, '\n'), { merge: true })
  if (!document.errors[0]) return document
  const hint = text.includes('\u00A0') ? '. It has no-break spaces, which YAML does not take for spaces' : ''
  // Only the first line: the rest quotes the file, where someone may have pasted a key.
  throw new Error(document.errors[0].message.split(':\n')[0] + hint)
}

function edit(document: Document, keys: string[], value: unknown): void {
  if (value === undefined) {
    if (document.hasIn(keys)) document.deleteIn(keys)
    return
  }
  // An empty document, or a key with nothing under it, cannot take a child.
  for (let depth = 0; depth < keys.length; depth++) {
    const parent = keys.slice(0, depth)
    if (!isCollection(document.getIn(parent, true))) document.setIn(parent, document.createNode({}))
  }
  document.setIn(keys, value)
}

export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const file = path.join(ctx.kernel.home, 'settings.yaml')
    const schemas: Record<string, z.ZodMiniType> = {}
    let version: string | undefined
    let values: Values | undefined
    let failure: BridleError | undefined

    function load(): { text: string; document: Document; content: unknown } {
      try {
        const text = readText(file)
        const document = parse(text)
        return { text, document, content: document.toJS() }
      } catch (error) {
        throw new BridleError('BAD_SETTINGS', `${file}: ${describeError(error).message}`)
      }
    }

    const check = (content: unknown): Values => validate(z.strictObject(schemas), content ?? {}, 'BAD_SETTINGS', file)

    function refresh(): void {
      try {
        const stats = statSync(file, { throwIfNoEntry: false })
        const current = stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : ''
        if (current === version) return
        version = current
        values = stats ? check(load().content) : {}
        failure = undefined
      } catch (error) {
        failure = new BridleError('BAD_SETTINGS', describeError(error).message)
      }
    }

    ctx.provide('settings', {
      file,
      section<T>(owner: typeof ctx, key: string, schema: z.ZodMiniType<T>) {
        owner.effect(() => {
          schemas[key] = z.nullish(schema)
          version = undefined
          return () => delete schemas[key]
        })
        return () => {
          refresh()
          if (!values) throw failure!
          return (values[key] ?? undefined) as T | undefined
        }
      },
      set(...changes) {
        const { text, document, content } = load()
        check(content)
        for (const [keys, value] of changes) edit(document, keys, value)
        check(document.toJS())
        const lines = document.toString({ lineWidth: 0 }).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n')
        const mode = statSync(file, { throwIfNoEntry: false })?.mode ?? 0o600
        replaceFile(realPath(file), (text.startsWith(BOM) ? BOM : '') + lines, mode)
        version = undefined
      },
      problem() {
        refresh()
        return failure?.message
      },
    } satisfies Settings)
  },
})
