const MAX_LENGTH = 300
const LOOKS =
  /^(ls|cat|head|tail|grep|rg|find|pwd|echo|which|wc|tree|stat|file|diff|test|cd|sleep|ps|env|sed -n|git (status|diff|log|show|branch|grep|blame))( |$)|^\S+ (--version|--help|-v)$/
const RUNS_A_FILE = /^(node|tsx|python3?|bash|sh|ruby|perl|php|cd|source|\.|run|-m|-f|-C)$/
const TAKES_A_NAME = /(^|:)(make|generate|new|create|add|install|-b)$/
const QUOTED = /^["']/
const ARGUMENT = /[/_]|\w\.\w|^v?\d|\d{3}/

/** In a command whose argument varies. */
export const BLANK = '<…>'

export const wordsOf = (command: string): string[] => command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
export const partsOf = (command: string): string[] => command.split(/ ?(?:&&|\|\|?|;) ?/)
export const onlyLooks = (command: string): boolean =>
  !command.includes('>') && partsOf(command).every((part) => LOOKS.test(part))

/** Too long, or with a comment, a substitution, several lines or hidden characters, a command could carry anything. */
export const isPlain = (command: string): boolean =>
  command.length <= MAX_LENGTH && !/\p{C}|(^| )#|`|\$\(/u.test(command)

/** Without what does not change its meaning: a wrapping shell, a `cd` to where it already is, trimming of its output. */
export function normalize(command: string, roots: string[]): string {
  let text = command.trim().replace(/^(\/bin\/)?(ba|z)?sh -l?c /, '')
  if (text.length > MAX_LENGTH * 2 || text.includes('\n')) return text.slice(0, MAX_LENGTH * 2)
  for (const root of roots) text = text.replace(`cd ${root} && `, '').replaceAll(`${root}/`, './')
  return wordsOf(text)
    .join(' ')
    .replace(/( 2>&1)?( \| (head|tail)( -n)? -?\d+)?$/, '')
}

/** The command with a blank for each argument that may well differ next time: a path, a number, a message. */
export function shapeOf(command: string): string {
  let hasProgram = false
  const shapes = wordsOf(command).map((word, at, words) => {
    if (!hasProgram || /^(&&|\|\|?|;)$/.test(word)) {
      hasProgram = !/^(\w+=|[&|;])/.test(word)
      return word
    }
    if (RUNS_A_FILE.test(words[at - 1]!) && !QUOTED.test(word)) return word
    const [, name = '', value = ''] = /^([\w-]+=)?(.*)$/s.exec(word)!
    const isName = at > 1 && TAKES_A_NAME.test(words[at - 1]!) && words[at - 2] !== '&&'
    return QUOTED.test(value) || ((isName || ARGUMENT.test(value)) && !value.startsWith('-')) ? name + BLANK : word
  })
  return shapes.filter((shape, at) => shape !== BLANK || shapes[at - 1] !== BLANK).join(' ')
}

/** What commands of one shape have in common. */
export function templateOf(commands: string[]): string {
  const [first = [], ...others] = commands.map(wordsOf)
  if (others.some(({ length }) => length !== first.length)) return shapeOf(commands[0]!)
  const blanked = (word: string): string => (/^[\w-]+=/.exec(word)?.[0] ?? '') + BLANK
  return first.map((word, at) => (others.every((words) => words[at] === word) ? word : blanked(word))).join(' ')
}
