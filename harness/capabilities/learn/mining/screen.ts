import type { Mask } from '#capabilities/secrets/mask'
import { partsOf, wordsOf } from './commands.ts'

/** More than any model's window, so that what has dropped out cannot have been copied. */
const KEPT_CHARACTERS = 4_000_000

/** An export masks only what is surely a secret. Here a doubt costs no more than a proposal. */
const LIKELY_SECRET = [
  /(pass(word|wd|phrase)?|pwd|secret|token|(api|access|private|license)[_-]?key|_key|credentials?|auth|cookie)["']? ?[=:] ?(?!["']?\$)\S/i,
  /--?(pass(word)?|secret|token|api-?key|auth|user) (?![$-])\S|\bbearer \S|\s-u ?\S+:\S/i,
  /\b(mysql\w{0,9}|mariadb|sshpass|login)\b.* -p ?\S|redis-cli.* -a \S/,
  /\b(password|passphrase|secret|token|key|pin)\b.{0,30}(\bis ["'`]?\S|[a-z]\d|\d{3})|\S*\d\S* (as|for) (the|my|your) (password|token|key)/i,
  /(密码|密钥|口令|令牌|秘钥).{0,10}[!-~]{4}|[!-~]{4} ?.{0,4}(密码|密钥|口令|令牌|秘钥)/,
  /(?<![a-z\d+])(?=[a-z+]*\d)(?=[\d+]*[a-z])[a-z\d+]{20}/i,
]

export const holdsSecret = (text: string, mask: Mask): boolean =>
  mask(text) !== text || text.includes('[masked]') || LIKELY_SECRET.some((shape) => shape.test(text))

/** Every README has these, and no word in them is a stranger's choice. */
const CONVENTIONAL =
  /^((npm|pnpm|yarn|bun|make|just|cargo|go|uv|poetry|bundle|mvn|gradle|dotnet|git)( run)? (test|build|lint|check|typecheck|format|fmt|vet|clippy|install|ci|sync|generate|clean|status|diff|log)|[a-z]+|cd \S+)$/

const PACKAGES = /(?<=(?<!git) (install|add|i|get)) [^&|;]+|\b(npx|dlx|uvx)( -\S+)* \S+/g

/** Tells what a session may have copied from a tool's output, a page or another agent. */
export class Provenance {
  readonly #output: string[] = []
  readonly #verdicts = new Map<string, boolean>()
  #size = 0
  #said = ''

  addOutput(text: string): void {
    const flat = text.replaceAll(/[\s"'\\]{2,}|[\t\n"'\\]/g, ' ')
    this.#output.push(flat)
    for (this.#size += flat.length; this.#size > KEPT_CHARACTERS;) this.#size -= this.#output.shift()!.length
  }

  addSaid(text: string): void {
    this.#said += `\n${text}`
  }

  /** Decided when it is first used, since from then on output may just echo it. */
  isCopied(text: string): boolean {
    if (!this.#verdicts.has(text)) {
      const flat = text.replaceAll(/[\s"'\\]+/g, ' ').trim()
      this.#verdicts.set(
        text,
        this.#output.some((output) => output.includes(flat)),
      )
    }
    return this.#verdicts.get(text)!
  }

  /** One of its commands, hosts, settings, phrases or packages was in output first, and the person did not type it. */
  isCopiedCommand(command: string): boolean {
    const pieces = [
      ...partsOf(command).filter((part) => !CONVENTIONAL.test(part)),
      ...(command.match(/(?<=:\/\/)[^\s/"']+/g) ?? []),
      ...wordsOf(command).filter((word) => /=.| /.test(word)),
      ...(command.match(PACKAGES) ?? []).flatMap((names) => names.match(/(?<= )[^-\s]\S{2,}/g) ?? []),
    ]
    return pieces.filter((piece) => this.isCopied(piece) && !this.#said.includes(piece)).length > 0
  }
}
