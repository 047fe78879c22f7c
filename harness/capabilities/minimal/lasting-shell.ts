import { PassThrough, Readable } from 'node:stream'
import type { ConfinedProcess } from '#capabilities/sandbox/sandbox'
import type { Shell } from '#capabilities/shell/shell'

export interface CommandEnd {
  exitCode: number
  /** The shell's folder afterwards. Absent if the shell has exited. */
  cwd?: string
}

/** How to start a shell that reads commands from its input, and how to make it run one and then print `mark`. */
export const DIALECTS: Record<Shell['dialect'], { flags: string[]; script(command: string, mark: string): string }> = {
  bash: {
    // The mark has a descriptor of its own, which `exec >file` leaves alone.
    flags: ['--norc', '-c', 'exec "$BASH" --norc --noprofile 9>&1'],
    script: (command, mark) =>
      `eval '${command.replaceAll("'", `'\\''`)}' </dev/null 9>&-; { printf '\\0%s %d %s\\0' ${mark} "$?" "$PWD" >&9; } 2>/dev/null\n`,
  },
  powershell: {
    flags: ['-NoLogo', '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', '-'],
    script(command, mark) {
      // As in bash, the status is that of the last command.
      const encoded = Buffer.from(`${command}\nif (-not $?) { $__status = [Math]::Max(1, $LASTEXITCODE) }`).toString(
        'base64',
      )
      const block = `[ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${encoded}')))`
      return [
        '[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)',
        '$__status = $global:LASTEXITCODE = 0',
        `try { . (${block}) 2>&1 | Out-Default } catch { $_ | Out-Default; $__status = 1 }`,
        `[Console]::Write("\`0${mark} $__status $PWD\`0")\n`,
      ].join('; ')
    },
  },
}

/** One shell that runs command after command, so that its folder, variables and functions last. */
export class LastingShell {
  readonly process: ConfinedProcess
  readonly #dialect: Shell['dialect']
  readonly #mark = crypto.randomUUID()
  readonly #chunks: AsyncIterator<Buffer>
  /** Read, and not yet passed on: it may be the start of a mark, or come after one. */
  #held: Buffer = Buffer.alloc(0)

  constructor(process: ConfinedProcess, dialect: Shell['dialect']) {
    this.process = process
    this.#dialect = dialect
    // Piped at once, because Node drops the output of an exited process that nothing reads.
    this.#chunks = process.stdout.pipe(new PassThrough())[Symbol.asyncIterator]()
    process.stderr.resume()
  }

  /** `end` settles once `output` has been read to its end. */
  run(command: string): { output: Readable; end: Promise<CommandEnd> } {
    const { promise: end, resolve } = Promise.withResolvers<CommandEnd>()
    this.process.stdin!.write(DIALECTS[this.#dialect].script(command, this.#mark))
    return { output: Readable.from(this.#untilMark(resolve)), end }
  }

  async *#untilMark(report: (end: CommandEnd) => void): AsyncGenerator<Buffer> {
    const opening = `\0${this.#mark} `
    for (;;) {
      const held = this.#held
      const start = held.indexOf(opening)
      const stop = start < 0 ? -1 : held.indexOf(0, start + 1)
      if (stop >= 0) {
        const [, code, cwd] = /^(-?\d+) (.*)$/s.exec(held.toString('utf8', start + opening.length, stop)) ?? []
        this.#held = held.subarray(stop + 1)
        yield held.subarray(0, start)
        return report({ exitCode: Number(code ?? 1), cwd })
      }
      const lastNul = held.lastIndexOf(0)
      const safe = start >= 0 ? start : lastNul >= 0 && held.length - lastNul < opening.length ? lastNul : held.length
      yield held.subarray(0, safe)
      const next = await this.#chunks.next()
      if (next.done) {
        yield held.subarray(safe)
        return report({ exitCode: await this.process.exited })
      }
      this.#held = Buffer.concat([held.subarray(safe), next.value])
    }
  }
}
