import { createHook } from 'node:async_hooks'
import { globSync, readFileSync, readlinkSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import v8 from 'node:v8'
import vm from 'node:vm'
import { expect, onTestFinished, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testHarness } from '#testing/harness'
import { loadRow, type RowTree } from './mount.ts'
import type { Context } from './plugin.ts'
import { listNames } from './rows.ts'

v8.setFlagsFromString('--expose-gc')
const collect = vm.runInNewContext('gc') as (options?: object) => void

const CALLS = {
  bash: { command: 'sleep 600', background: true },
  terminal: { command: 'echo started; cat' },
  write: { path: 'a.txt', content: 'a' },
  run_code: { code: 'return 1' },
}

const attempt = <T>(read: () => T) => {
  try {
    return [read()]
  } catch {
    return []
  }
}

/** Timers that Bridle's code has set, whether or not they keep the process alive. */
function watchTimers(): () => string[] {
  const timers = new Map<number, string>()
  const hook = createHook({
    init(id, type) {
      const setter =
        type === 'Timeout' &&
        new Error()
          .stack!.split('\n')
          .slice(2)
          .find((line) => !line.includes('node:'))
      if (setter && /harness|native-sandbox/.test(setter)) timers.set(id, setter.trim())
    },
    destroy: (id) => void timers.delete(id),
  }).enable()
  onTestFinished(() => void hook.disable())
  return () => [...timers.values()]
}

const listeners = () => process.eventNames().map((name) => `${String(name)} ${process.listenerCount(name)}`)
const openFiles = (folder: string) =>
  globSync('/proc/self/fd/*')
    .flatMap((fd) => attempt(() => readlinkSync(fd)))
    .filter((file) => file.startsWith(folder))
const children = () =>
  globSync('/proc/self/task/*/children')
    .flatMap((file) => attempt(() => readFileSync(file, 'utf8').match(/\d+/g) ?? []).flat())
    .flatMap((pid) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').slice(0, 200)))

/** Stops a row, and returns a reference that a listener, a timer or a registry entry of its own would keep alive. */
async function unload(tree: RowTree, id: string): Promise<WeakRef<object>> {
  const { fiber } = tree.running.get(id)!
  await fiber.dispose()
  tree.running.delete(id)
  return new WeakRef(fiber)
}

async function isKept(reference: WeakRef<object>, isThorough = false): Promise<boolean> {
  await setImmediate()
  // A thorough collection also drops V8's own caches, and is slow.
  collect({ type: 'major', flavor: isThorough ? 'last-resort' : 'regular' })
  return reference.deref() !== undefined
}

async function cycle(ctx: Context, tree: RowTree, id: string): Promise<WeakRef<object>> {
  const loaded = await loadRow(tree.running.get(id)!.row, ctx.kernel)
  const reference = await unload(tree, id)
  await tree.swap(id, loaded)
  return reference
}

test('every plugin unloads in turn, starts again, and leaves nothing behind', { timeout: 240_000 }, async () => {
  const [timers, listenersBefore] = [watchTimers(), listeners()]
  const { ctx, newAgent, dispose, scratch } = await testHarness({ profile: 'web', script: () => ({ text: 'Done.' }) })
  const { kernel } = ctx
  const presets = listNames(kernel, 'preset')
  async function work(preset: string, isHard: boolean) {
    const agent = await newAgent(preset)
    expect(await ask(agent)).toEqual({ outcome: 'completed' })
    const calls = preset === 'minimal' ? { bash: { command: 'true' } } : CALLS
    if (isHard) for (const [name, input] of Object.entries(calls)) await callTool(ctx, agent, name, input)
  }
  const tried = new Set<string>()
  async function tryRows(tree: RowTree, before?: () => Promise<void>) {
    for (const [id, plugin] of Array.from(tree.running, ([key, { row }]) => [key, row.plugin] as const)) {
      if (tried.has(plugin)) continue
      tried.add(plugin)
      await before?.()
      const reference = await cycle(ctx, tree, id)
      const held = `Something still holds the row "${id}". A heap snapshot shows what`
      if (await isKept(reference))
        await expect.poll(() => isKept(reference, true), { timeout: 20_000, message: held }).toBe(false)
    }
  }

  for (const preset of presets) await work(preset, true)
  // In a function of its own: a variable left in this one would keep a tree alive.
  await (async () => {
    for (const tree of [...kernel.trees].slice(1)) await tryRows(tree)
  })()
  // Some rows take the agents with them.
  await tryRows([...kernel.trees][0]!, async () => (ctx.agents.list().length > 0 ? undefined : work('standard', true)))
  for (const preset of presets) await work(preset, false)

  const [profile] = kernel.trees
  await profile!.swap('store', await loadRow({ id: 'store', plugin: 'jsonl-store', layers: [] }, kernel))
  await tryRows(profile!, () => work('standard', true))
  expect(tried.size).toBeGreaterThan(90)

  await dispose()
  await expect.poll(() => [...timers(), ...openFiles(scratch.root), ...children()]).toEqual([])
  expect(listeners()).toEqual(listenersBefore)
})

test('that test would notice a leak', async () => {
  const leaky = `export default { inject: ['tools'], apply(ctx) { ctx.tools.guard(ctx.root, () => void ctx) } }`
  const { ctx } = await testHarness({
    homeFiles: { 'leaky.ts': leaky, 'patch.yml': '- { id: leaky, plugin: ./leaky.ts }' },
  })
  const [tree] = ctx.kernel.trees
  expect(await isKept(await cycle(ctx, tree!, 'leaky'), true)).toBe(true)
})
