import type { Kernel } from '#core/kernel/boot'
import { isBuiltIn, type LoadedRow, type RowTree } from '#core/kernel/mount'

/** The services that a running row provides. */
export function providedBy(tree: RowTree, id: string): string[] {
  const { store } = tree.ctx.reflect
  const uid = tree.running.get(id)?.fiber.uid
  return Object.getOwnPropertySymbols(store).flatMap((key) => (store[key]!.fiber.uid === uid ? store[key]!.name : []))
}

export const needsAny = ({ plugin }: LoadedRow, services: string[]): boolean =>
  plugin.inject?.some((service) => services.includes(service)) ?? false

/**
 * Whether stopping a row would take down what agents and windows hold on to: one of Bridle's own services or API
 * handlers, itself or through the rows that Cordis would stop with it.
 */
export function isLoadBearing(kernel: Kernel, tree: RowTree, id: string): boolean {
  const running = tree.running.get(id)
  if (!running) return false
  const services = providedBy(tree, id)
  if (isBuiltIn(running.row)) return services.length > 0 || needsAny(running, ['api'])
  return [...kernel.trees].some((other) =>
    [...other.running.values()].some(
      (user) => needsAny(user, services) && (isBuiltIn(user.row) || isLoadBearing(kernel, other, user.row.id)),
    ),
  )
}
