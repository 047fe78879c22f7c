import type { Command, Redirection, Statement, Word, WordPart } from 'unbash'
import type { Shell } from '#capabilities/shell/shell'

/** No script that a rule should cover goes past these, which bound the parser's work. */
const MAX_SCRIPT = 4000
const MAX_BRACKETS = 50
/** No quote, variable, bracket, separator, splat (`@name`) or `%`, which cmd.exe expands in a batch file's arguments. */
const PLAIN_POWERSHELL = /^[a-z][\w.-]*( +(@[\w-]+\/)?[\w./\\:=+-][\w./\\:=+@-]*)*$/i

const isLiteral = (part: WordPart): boolean =>
  part.type === 'Literal' ||
  part.type === 'SingleQuoted' ||
  (part.type === 'DoubleQuoted' && part.parts.every(isLiteral))

const isLiteralWord = (word: Word): boolean => word.parts?.every(isLiteral) ?? true

/** `2>&1` and `>/dev/null`. Any other target could be a file, or bash's own /dev/tcp. */
function isHarmless(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || redirect.descriptor?.type === 'FileDescriptorVariable') return false
  return redirect.operator === '>&' ? /^[12]$/.test(redirect.target?.text ?? '') : redirect.target?.text === '/dev/null'
}

function wordsOf({ name, prefix, args, redirects }: Command): string[] | undefined {
  // An assignment such as PATH=… or NODE_OPTIONS=… changes what the same words run.
  if (!name || prefix.length > 0 || !redirects.every(isHarmless)) return undefined
  const words = [name, ...args]
  return words.every((word): word is Word => word.type === 'Word' && isLiteralWord(word))
    ? words.map(({ value }) => value)
    : undefined
}

function flatten(node: Statement['command']): (string[] | undefined)[] {
  if (node.type === 'Command') return [wordsOf(node)]
  return node.type === 'AndOr' || node.type === 'Pipeline' ? node.commands.flatMap(flatten) : [undefined]
}

/**
 * The words of every command that a script can run, or nothing if that cannot be known from its text: it has an
 * expansion, a substitution, a redirection to a file, a compound command or a syntax error.
 */
export async function plainCommands(script: string, dialect: Shell['dialect']): Promise<string[][] | undefined> {
  if (script.length > MAX_SCRIPT || script.split(/[({[]/).length > MAX_BRACKETS) return undefined
  if (/[^\P{C}\n\t]/u.test(script)) return undefined
  if (dialect === 'powershell') return PLAIN_POWERSHELL.test(script.trim()) ? [script.trim().split(/ +/)] : undefined
  const { parse } = await import('unbash')
  const parsed = parse(script)
  const commands = parsed.commands.flatMap(({ command }) => flatten(command))
  return !parsed.errors?.length && commands.every((words) => words !== undefined) ? commands : undefined
}
