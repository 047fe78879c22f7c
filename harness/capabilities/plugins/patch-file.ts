import { existsSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isMap, isScalar, isSeq, parseDocument, YAMLSeq, type Document, type YAMLMap } from 'yaml'
import { readPatches } from '#core/kernel/rows'
import { realPath } from '#native-sandbox/paths'
import { replaceFile } from '../settings/replace-file.ts'

type Fields = Record<string, unknown>

const BOM = '\uFEFF'

const isRecord = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value)

/** Touches only what differs, since comments hang on the nodes. `undefined` removes a key. */
function assign(document: Document, map: YAMLMap, fields: Fields): void {
  const current = map.toJS(document) as Fields
  for (const [key, value] of Object.entries(fields)) {
    const node: unknown = map.get(key, true)
    if (isDeepStrictEqual(current[key], value)) continue
    if (value === undefined) map.delete(key)
    else if (isMap(node) && isRecord(value)) {
      const dropped = Object.keys(current[key] as Fields).map((name) => [name, undefined])
      assign(document, node, { ...(Object.fromEntries(dropped) as Fields), ...value })
    } else if (isScalar(node) && typeof value === typeof node.value && typeof value !== 'object') node.value = value
    else map.set(key, document.createNode(value))
  }
}

/** Changes one row of the home patch, or with no `fields` removes it. Returns the function that undoes this. */
export function editPatch(home: string, id: string, fields: Fields | undefined): () => void {
  const [short, long] = [path.join(home, 'patch.yml'), path.join(home, 'patch.yaml')]
  const holder = readPatches({ resources: home, home }).findLast(
    (change) => (change.preset ? `${change.preset}/${change.id}` : change.id) === id,
  )
  const file = realPath(holder?.file ?? (existsSync(long) ? long : short))
  const before = existsSync(file) ? readFileSync(file, 'utf8') : ''
  const document: Document = parseDocument(before.replace(BOM, '').replaceAll('\r\n', '\n'))
  if (!isSeq(document.contents)) {
    document.commentBefore ??= document.contents?.commentBefore ?? null
    document.contents = new YAMLSeq()
  }
  const list = document.contents as YAMLSeq<YAMLMap>
  list.flow &&= list.items.length > 0
  let at = list.items.findIndex((item) => item.get('id') === id)
  if (at < 0) at = list.items.push(document.createNode({ id }) as YAMLMap) - 1
  const row = list.items[at]!
  if (fields) assign(document, row, fields)
  if (!fields || row.items.length === 1) {
    list.items.splice(at, 1)
    const heir = list.items[at]
    const kept = [row.commentBefore, heir ? heir.commentBefore : list.comment].filter(Boolean).join('\n') || undefined
    if (heir) heir.commentBefore = kept
    else list.comment = kept
  }
  const text = document.toString({ lineWidth: 0 }).replaceAll('\n', before.includes('\r\n') ? '\r\n' : '\n')
  const mode = statSync(file, { throwIfNoEntry: false })?.mode ?? 0o600
  replaceFile(file, (before.startsWith(BOM) ? BOM : '') + text, mode)
  return () => replaceFile(file, before, mode)
}
