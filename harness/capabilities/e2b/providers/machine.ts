import path from 'node:path'
import { CommandExitError, Sandbox } from 'e2b'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'

/** E2B ends a sandbox this long after Bridle last renewed it, so one cannot outlive a crash by more. */
const LEASE_MS = 5 * 60_000
export const TRANSFER = { requestTimeoutMs: 10 * 60_000 }

export const quote = (...words: readonly string[]): string =>
  words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ')

const STAMP = `stat -L --printf '%F|%s|%i %.9Z'`

/** One E2B sandbox. */
export class Machine {
  readonly files: Sandbox['files']
  readonly commands: Sandbox['commands']
  readonly pty: Sandbox['pty']
  readonly #sandbox: Sandbox
  #online = 0
  #isOpen: Promise<boolean | undefined> = Promise.resolve(false)

  private constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox
    this.files = sandbox.files
    this.commands = sandbox.commands
    this.pty = sandbox.pty
  }

  static async start(env: Environment, template: string, folder: string): Promise<Machine> {
    if (!env.E2B_API_KEY) throw new BridleError('NO_E2B_KEY', 'Nothing was run: the person must set E2B_API_KEY.')
    const machine = new Machine(
      await Sandbox.create(template, {
        apiKey: env.E2B_API_KEY,
        domain: env.E2B_DOMAIN,
        apiUrl: env.E2B_API_URL,
        sandboxUrl: env.E2B_SANDBOX_URL,
        // In debug mode the SDK takes localhost for the sandbox.
        debug: false,
        timeoutMs: LEASE_MS,
        lifecycle: { onTimeout: 'kill' },
        allowInternetAccess: false,
        network: { allowPublicTraffic: false },
      }),
    )
    try {
      const [owner = '', ripgrep] = (await machine.run('echo "$(id -u):$(id -g)"; command -v rg || true')).split('\n')
      await machine.run(`mkdir -p ${quote(folder)} && chown ${quote(owner, folder)}`, 'root')
      if (!ripgrep) {
        await machine.countOnline(1)
        await machine.run('apt-get update -qq && apt-get install -qqy ripgrep', 'root')
        await machine.countOnline(-1)
      }
      return machine
    } catch (error) {
      await machine.kill()
      throw error
    }
  }

  /** Runs one of Bridle's own scripts, and gives its output. */
  async run(script: string, user?: string): Promise<string> {
    try {
      return (await this.commands.run(script, { user, timeoutMs: TRANSFER.requestTimeoutMs })).stdout
    } catch (error) {
      if (!(error instanceof CommandExitError)) throw error
      throw new BridleError('E2B_FAILED', `In the E2B sandbox: ${String(error.stderr).trim() || error.message}`)
    }
  }

  /** E2B's firewall is for the whole sandbox. It is open while a program that was allowed the network runs. */
  async countOnline(change: number): Promise<void> {
    this.#online += change
    const update = this.#isOpen.then(async (isOpen) => {
      const allowInternetAccess = this.#online > 0
      if (allowInternetAccess !== isOpen) await this.#sandbox.updateNetwork({ allowInternetAccess })
      return allowInternetAccess
    })
    // After a failure its state is unknown, so the next program sets it again or does not start.
    this.#isOpen = update.catch(() => undefined)
    await update
  }

  /** `kind` is in stat's words, or `missing`. */
  async stat(file: string): Promise<{ kind: string; size: number; stamp: string }> {
    const stamp = await this.run(`LC_ALL=C ${STAMP} ${quote(file)} 2>/dev/null || true`)
    const [kind, size] = stamp.split('|')
    return { kind: kind || 'missing', size: Number(size ?? 0), stamp }
  }

  async read(file: string): Promise<Buffer> {
    return Buffer.from(await this.files.read(file, { format: 'bytes', ...TRANSFER }))
  }

  /** All or nothing, and only if the file still has that stamp. Its mode, and a link to it, survive. */
  async replace(file: string, stamp: string, bytes: Buffer): Promise<void> {
    const draft = `/tmp/.bridle-${crypto.randomUUID()}`
    await this.files.write(draft, new Blob([bytes as Buffer<ArrayBuffer>]), TRANSFER)
    const outcome = await this.run(`set -e; trap 'rm -f ${draft}' EXIT
      mkdir -p ${quote(path.dirname(file))}; file=$(readlink -f ${quote(file)})
      [ "$(LC_ALL=C ${STAMP} "$file" 2>/dev/null)" = ${quote(stamp)} ] || { echo changed; exit; }
      [ ! -e "$file" ] || chmod --reference="$file" ${draft}
      mv -fT ${draft} "$file"`)
    if (outcome) throw new BridleError('FILE_CHANGED', `${file} changed during this call. Read it again.`)
  }

  renew(): Promise<void> {
    return this.#sandbox.setTimeout(LEASE_MS)
  }

  /** Only if E2B says so: one that cannot be reached may still hold work. */
  async isGone(): Promise<boolean> {
    return !(await this.#sandbox.isRunning().catch(() => true))
  }

  /** If this fails, the lease ends it. */
  async kill(): Promise<void> {
    await this.#sandbox.kill().catch(() => {})
  }
}
