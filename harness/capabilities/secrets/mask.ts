export type Mask = (text: string) => string

const MASKED = '[masked]'
/** This much of the start of a secret is not there by chance. */
const HEAD_LENGTH = 12

/** The start of a word, also after an escape in JSON text. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`
const TOKENS = [
  /sk-(?=[\w-]{0,200}\d)[\w-]{20,4000}/,
  /[rs]k_live_\w{16,4000}/,
  /(?:gh[pousr]_|github_pat_)\w{20,4000}/,
  /(?:glpat|xox[abeprs])-[\w-]{16,4000}/,
  /(?:npm|hf)_[A-Za-z\d]{30,4000}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]{8,4000}/,
]
const SHAPES = new RegExp(
  [
    `${START}(?:${TOKENS.map(({ source }) => source).join('|')})`,
    // Up to its last line or, if that is missing, for as long as it looks like a key.
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:(?!-----)[^"]){0,12000}-----END [A-Z ]{0,40}-----|(?:[\w+/=\s]|\\[nr]){0,12000})/
      .source,
    /(?<=:\/\/[\w.%~+-]{0,200}:)[^\s/@"'\\]{1,200}(?=@)/.source,
    /(?<=[Aa]uthorization[\\"']{0,4}: ?[\\"']{0,4}(?:Bearer|Basic|[Tt]oken) )[\w.~+/=-]{8,16000}/.source,
  ].join('|'),
  'g',
)

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1)

function sharedLength(one: string, other: string): number {
  let length = 0
  while (length < one.length && one[length] === other[length]) length++
  return length
}

/** Masks values that start with `head` wherever one was cut short, as in a title. */
function maskStarts(text: string, [head, values]: [string, string[]]): string {
  const own = (rest: string): number => Math.max(...values.map((value) => sharedLength(value.slice(head.length), rest)))
  return text.split(head).reduce((masked, rest) => masked + MASKED + rest.slice(own(rest)))
}

/** Hides the `known` values, and whatever has the shape of a key, a token or a password in a URL. JSON stays JSON. */
export function secretMask(known: readonly string[]): Mask {
  const forms = known.flatMap((value) => [value, inJson(value), encodeURIComponent(value.toWellFormed())])
  // Longest first, since one may contain another.
  const values = [...new Set(forms)].filter(Boolean).sort((a, b) => b.length - a.length)
  // The start of a URL is no secret.
  const tokens = values.filter((value) => !value.includes('://'))
  const byHead = [...Map.groupBy(tokens, (value) => value.slice(0, HEAD_LENGTH))]
  return (text) => {
    const whole = values.reduce((masked, value) => masked.replaceAll(value, MASKED), text)
    return byHead.reduce(maskStarts, whole.replace(SHAPES, MASKED))
  }
}

/** Masks every string in JSON data, and returns its text. */
export function maskedJson(value: unknown, mask: Mask): string {
  return JSON.stringify(value, (_, field: unknown) => (typeof field === 'string' ? mask(field) : field))
}
