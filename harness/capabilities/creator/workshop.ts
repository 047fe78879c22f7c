import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import path from 'node:path'
import { stringify } from 'yaml'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { Kernel } from '#core/kernel/boot'
import { loadRow, RowTree } from '#core/kernel/mount'
import type { Context } from '#core/kernel/plugin'
import { listNames } from '#core/kernel/rows'
import type { ToolCall } from '#core/tools/tool'
import type {} from '../person/person.ts'
import { compileModule } from '../plugins/compile.ts'
import { UI_IMPORTS } from '../plugins/status.ts'
import type { CodeRequest } from './request.ts'

type Files = CodeRequest['files']

interface PresetDraft {
  name: string
  rows: { id: string; plugin?: string }[]
}

interface Bench {
  defined: Map<string, Files>
  mounted: Map<string, { tree: RowTree; everywhere: boolean }>
}

const Answer = z.object({ allow: z.boolean(), comment: z.optional(z.string().check(z.maxLength(20_000))) })
const UNCONFINED = 'outside the sandbox, with all of your rights'

function writeAll(folder: string, files: Files): void {
  for (const { name, text } of files) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    writeFileSync(path.join(folder, name), text, { flag: 'wx' })
  }
}

/** What agents have defined and mounted. Code is run only from Bridle's home, where no sandbox can change it. */
export class Workshop {
  readonly #ctx: Context
  readonly #kernel: Kernel
  readonly #benches = new WeakMap<Agent, Bench>()

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#kernel = ctx.kernel
  }

  define(agent: Agent, { name, code, ui }: { name: string; code: string; ui?: string }): string {
    // Each of these ends a comment in JavaScript, so each must start a line on the person's screen.
    const fileOf = (file: string, text: string): Files[0] => ({
      name: file,
      text: text.replaceAll(/\r\n?|[\u2028\u2029]/g, '\n'),
    })
    const files = [fileOf('index.ts', code), ...(ui ? [fileOf('ui.tsx', ui)] : [])]
    if (ui && !code.includes('./ui.tsx')) throw new BridleError('BAD_PLUGIN', "Give the plugin `ui: './ui.tsx'`.")
    for (const file of files) {
      const allowed: readonly string[] = file.name === 'ui.tsx' ? UI_IMPORTS : ['bridle/plugin', 'zod/mini']
      const foreign = compileModule(file.text, file.name).imports.find(
        (each) => !allowed.includes(each) && !(file.name === 'index.ts' && isBuiltin(each)),
      )
      if (foreign) {
        const reason = 'The person must see all of the code, so it cannot import'
        throw new BridleError('BAD_PLUGIN', `${reason} "${foreign}". ${file.name} may use ${allowed.join(', ')}.`)
      }
    }
    this.#bench(agent).defined.set(name, files)
    return `Defined ${name}. It does not run until it is mounted.`
  }

  async mount(call: ToolCall, input: { name: string; config?: object; everywhere?: boolean }): Promise<string> {
    const { agent } = call
    const { name, config, everywhere = false } = input
    const files = this.#definition(agent, name)
    const { mounted } = this.#bench(agent)
    if (mounted.get(name)?.everywhere === !everywhere)
      throw new BridleError('BAD_PLUGIN', `${name} is mounted with another reach. Unmount it first.`)
    await this.#approve(call, {
      action: `mount the plugin ${name}`,
      consequence: `This code runs ${UNCONFINED}, for ${everywhere ? 'every agent' : 'this agent'}, until this session closes.`,
      files: [...files, ...(config ? [{ name: 'config.yml', text: stringify(config) }] : [])],
    })
    const tree = mounted.get(name)?.tree ?? (await this.#openTree(agent, name, everywhere))
    const parent = path.join(this.#kernel.home, 'plugins', '.mounted')
    mkdirSync(parent, { recursive: true })
    const folder = mkdtempSync(parent + path.sep)
    tree.ctx.effect(() => () => {
      rmSync(folder, { recursive: true, force: true })
      for (const file of this.#kernel.pluginPaths) if (file.startsWith(folder)) this.#kernel.pluginPaths.delete(file)
    })
    writeAll(folder, files)
    try {
      const row = { id: name, plugin: folder, config, layers: ['plugin_mount'] }
      await tree.swap(name, await loadRow(row, this.#kernel))
    } finally {
      if (tree.running.size === 0) await tree.dispose()
    }
    return `Mounted ${name}.`
  }

  async unmount(agent: Agent, name: string): Promise<string> {
    const { tree } = this.#bench(agent).mounted.get(name) ?? {}
    if (!tree) throw new BridleError('NO_PLUGIN', `You have not mounted "${name}".`)
    await tree.dispose()
    return `Unmounted ${name}.`
  }

  async writePreset(call: ToolCall, { name, rows, ...rest }: PresetDraft): Promise<string> {
    const presets = path.join(this.#kernel.home, 'presets')
    const folder = path.join(presets, name)
    const assertNew = (): void => {
      if (listNames(this.#kernel, 'preset').includes(name) || existsSync(folder))
        throw new BridleError('BAD_CONFIG', `There is already a preset "${name}". Choose another name.`)
    }
    assertNew()
    const own = new Set(
      rows.flatMap(({ plugin }) => (!plugin || Object.hasOwn(this.#kernel.catalog, plugin) ? [] : plugin)),
    )
    const code = [...own].flatMap((plugin) =>
      this.#definition(call.agent, plugin).map((file) => ({ ...file, name: `${name}/${plugin}/${file.name}` })),
    )
    const located = rows.map((row) => (own.has(row.plugin ?? '') ? { ...row, plugin: `./${name}/${row.plugin}` } : row))
    const files = [{ name: `${name}.yml`, text: stringify({ ...rest, rows: located }) }, ...code]
    await this.#approve(call, {
      action: `save the preset ${name}`,
      consequence: `Its plugins run ${UNCONFINED}: now, as a check, and whenever a session uses the preset.`,
      files,
    })
    assertNew()
    writeAll(presets, files)
    try {
      await this.#ctx.agents.presetScope(name)
    } catch (error) {
      for (const made of [folder, `${folder}.yml`]) rmSync(made, { recursive: true, force: true })
      throw error
    }
    return `Saved the preset ${name}. New sessions and subagents can use it.`
  }

  /** Straight to the person, and not through approvals, where a rule or a flag could answer for them. */
  async #approve({ agent, signal }: ToolCall, request: CodeRequest): Promise<void> {
    const answer = await this.#ctx.person.ask(agent, 'code', request, Answer, signal)
    if (answer?.allow) return
    const said = answer?.comment?.trim() ? `, and said: ${answer.comment}` : '.'
    const noOne = 'Only a person can approve this, and no one is there to answer.'
    throw new BridleError('DENIED', answer ? `The person refused${said}` : noOne)
  }

  async #openTree(agent: Agent, name: string, everywhere: boolean): Promise<RowTree> {
    const { mounted } = this.#bench(agent)
    const tree = new RowTree(everywhere ? this.#ctx.root : agent.scope.ctx, this.#kernel)
    await tree.mount([])
    mounted.set(name, { tree, everywhere })
    tree.ctx.effect(() => () => mounted.delete(name))
    if (everywhere) agent.scope.ctx.effect(() => () => tree.dispose())
    return tree
  }

  #bench(agent: Agent): Bench {
    if (!this.#benches.has(agent)) this.#benches.set(agent, { defined: new Map(), mounted: new Map() })
    return this.#benches.get(agent)!
  }

  #definition(agent: Agent, name: string): Files {
    const files = this.#bench(agent).defined.get(name)
    if (!files) throw new BridleError('NO_PLUGIN', `There is no plugin "${name}". Write it with plugin_define first.`)
    return files
  }
}
