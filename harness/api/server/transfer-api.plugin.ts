import { knownSecrets } from '#capabilities/secrets/known'
import { secretMask } from '#capabilities/secrets/mask'
import type {} from '#capabilities/transfer/transfer'
import { Upload } from '#capabilities/transfer/upload'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { addProject } from './projects.ts'

const IDLE_MS = 600_000
const PIECE_CHARS = 500_000

/** What clients have begun, and may never come back for. */
class Handles<T extends AsyncDisposable> {
  readonly #held = new Map<string, { value: T; timer: NodeJS.Timeout }>()

  add(value: T): string {
    const handle = crypto.randomUUID()
    const drop = (): void => void this.take(handle)[Symbol.asyncDispose]().then(undefined, console.error)
    this.#held.set(handle, { value, timer: setTimeout(drop, IDLE_MS).unref() })
    return handle
  }

  get(handle: string): T {
    const held = this.#held.get(handle)
    if (!held) throw new BridleError('NO_TRANSFER', 'This transfer has ended. Start it again.')
    held.timer.refresh()
    return held.value
  }

  take(handle: string): T {
    const value = this.get(handle)
    clearTimeout(this.#held.get(handle)!.timer)
    this.#held.delete(handle)
    return value
  }

  async clear(): Promise<void> {
    for (const handle of this.#held.keys()) await this.take(handle)[Symbol.asyncDispose]()
  }
}

export default definePlugin({
  inject: ['api', 'kernel', 'sessions', 'state', 'transfer'],
  apply(ctx) {
    const { api, kernel, sessions, state, transfer } = ctx
    const exports = new Handles<AsyncGenerator<string>>()
    const uploads = new Handles<Upload>()
    ctx.effect(() => () => Promise.all([exports.clear(), uploads.clear()]))

    api.method(ctx, 'transfer.export', async ({ id, format }) => {
      const title = secretMask(await knownSecrets(ctx))(sessions.summary(id).title)
      const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,40}/gu) ?? ['session']
      return { handle: exports.add(transfer.export(id, format)), fileName: `${words.slice(0, 6).join('-')}.${format}` }
    })
    api.method(ctx, 'transfer.read', async ({ handle }) => {
      let text = ''
      while (text.length < PIECE_CHARS) {
        const next = await exports.get(handle).next()
        if (next.done) return { text, done: Boolean(exports.take(handle)) }
        text += next.value
      }
      return { text, done: false }
    })

    api.method(ctx, 'transfer.upload', async ({ handle, base64 }) => {
      handle ??= uploads.add(await Upload.start(kernel.home))
      await uploads.get(handle).add(Buffer.from(base64, 'base64'))
      return handle
    })
    api.method(ctx, 'transfer.import', async ({ source, ...folders }) => {
      await using upload = 'handle' in source ? uploads.take(source.handle) : undefined
      const file = 'handle' in source ? { file: upload!.file, name: source.name } : { file: source.path }
      const result = await transfer.import({ ...file, ...folders })
      addProject(state, result.session.cwd)
      return result
    })
  },
})
