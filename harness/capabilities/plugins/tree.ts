import path from 'node:path'
import * as z from 'zod/mini'
import { BridleError, describeError } from '#core/errors'
import type { Kernel } from '#core/kernel/boot'
import { isBuiltIn, loadRow } from '#core/kernel/mount'
import { composeTree, listNames, type Row } from '#core/kernel/rows'
import { editPatch } from './patch-file.ts'
import type { Reloader } from './reloader.ts'
import { needsAny, providedBy } from './services.ts'
import type { RowInfo, TreeInfo } from './status.ts'

export interface RowChange {
  id: string
  disabled?: boolean
  /** `null` goes back to that of the layers beneath. */
  config?: unknown
}

async function describeRow(kernel: Kernel, row: Row, prefix: string): Promise<RowInfo> {
  const { plugin, config, disabled = false, layers } = row
  // Loading a plugin runs its code, which one that is switched off must not.
  const loaded = isBuiltIn(row)
    ? kernel.catalog[plugin]
    : await (disabled ? undefined : kernel.importPlugin(plugin).catch(() => undefined))
  const schema = loaded?.config && z.toJSONSchema(loaded.config, { io: 'input', unrepresentable: 'any' })
  const origin = layers[0]!.startsWith(kernel.resources) ? path.parse(layers[0]!).name : path.basename(layers[0]!)
  return { id: prefix + row.id, plugin, builtIn: isBuiltIn(row), disabled, config, schema, origin }
}

/** The profile and every preset, as their files have them. */
export function describeTrees(kernel: Kernel): Promise<TreeInfo[]> {
  const describe = async (kind: TreeInfo['kind'], name: string): Promise<TreeInfo> => {
    try {
      const { description, rows } = composeTree(kernel, kind, name)
      const prefix = kind === 'preset' ? `${name}/` : ''
      return { kind, name, description, rows: await Promise.all(rows.map((row) => describeRow(kernel, row, prefix))) }
    } catch (error) {
      return { kind, name, description: describeError(error).message, rows: [] }
    }
  }
  const presets = listNames(kernel, 'preset').map((name) => describe('preset', name))
  return Promise.all([describe('profile', kernel.profile), ...presets])
}

const refusal = (message: string): BridleError => new BridleError('BAD_CONFIG', message)

/** Much of this is otherwise found only by the next start, which it would stop. */
async function assertSound(kernel: Kernel, row: Row, isProfile: boolean): Promise<void> {
  const [profile] = kernel.trees
  const presets = listNames(kernel, 'preset').flatMap((name) => {
    try {
      return composeTree(kernel, 'preset', name).rows.map((each) => ({ ...each, id: `${name}/${each.id}` }))
    } catch {
      return []
    }
  })
  const rows = [...composeTree(kernel, 'profile', kernel.profile).rows, ...presets]
  if (!row.disabled) {
    const loaded = await loadRow(row, kernel)
    const off = rows.find(({ id, disabled }) => disabled && needsAny(loaded, providedBy(profile!, id)))
    const missing = loaded.plugin.inject?.find((service) => profile!.ctx.get(service) === undefined)
    if (off || missing)
      throw refusal(`${row.id} needs ${off?.id ?? missing}, which is not running. Turn that on first.`)
    return
  }
  if (!isProfile) return
  if (isBuiltIn(row) && kernel.catalog[row.plugin]?.inject?.includes('api'))
    throw refusal(`The window needs ${row.id}. To do without it all the same, edit patch.yml.`)
  const services = providedBy(profile!, row.id)
  const others = await Promise.allSettled(rows.filter(({ disabled }) => !disabled).map((each) => loadRow(each, kernel)))
  const users = others.flatMap((each) =>
    each.status === 'fulfilled' && needsAny(each.value, services) ? each.value.row.id : [],
  )
  if (users.length > 0) throw refusal(`${row.id} is needed by ${users.join(', ')}. Turn those off first.`)
}

/** Writes a change to the home patch and applies it. One that fails leaves the file as it was. */
export async function changeRow(
  kernel: Kernel,
  reloader: Reloader,
  { id, disabled, config }: RowChange,
): Promise<void> {
  const [, preset, rowId = id] = /^([^/]+)\/(.+)$/.exec(id) ?? []
  const find = (sources: Kernel = kernel): Row | undefined =>
    composeTree(sources, preset ? 'preset' : 'profile', preset ?? kernel.profile).rows.find((row) => row.id === rowId)
  const before = find()
  if (!before) throw refusal(`There is no row "${id}".`)
  const overruling = before.layers.find((file) => kernel.patches?.includes(file))
  if (overruling) throw refusal(`${id} is set by ${overruling}, which has the last word. Change it there.`)
  const fields = {
    ...(disabled !== undefined && { disabled: disabled || undefined }),
    ...(config !== undefined && { config: config ?? undefined }),
  }
  const undo = editPatch(kernel.home, id, fields)
  try {
    // It is a lower layer that turns it off.
    if (disabled === false && find()!.disabled) editPatch(kernel.home, id, { disabled })
    await assertSound(kernel, find()!, !preset)
    const failure = (await reloader.reload()).holdups.find((holdup) => holdup.id === id && holdup.kind === 'failed')
    if (failure) throw refusal(failure.message)
  } catch (error) {
    undo()
    await reloader.reload()
    throw error
  }
}
