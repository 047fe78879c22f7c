import { Marked } from 'marked'

/** Text that is already HTML. Nothing else gets into a page unescaped. */
export class Html {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

type Part = Html | string | number | false | undefined | Part[]

/** Beyond these a reply is shown as it is: parsing can take time that grows with their square. */
const MAX_CHARACTERS = 40_000
const MAX_EMPHASIS_SIGNS = 2000

const escape = (text: string): string => text.replaceAll(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)

function textOf(part: Part): string {
  if (Array.isArray(part)) return part.map(textOf).join('')
  return part instanceof Html ? part.text : part === false || part === undefined ? '' : escape(String(part))
}

/** A template whose values are escaped. It is not named `html`, so that the formatter leaves its white space alone. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((text, next, at) => text + textOf(parts[at - 1]) + next))
}

/** Tags stay text, and so do the addresses of links and images. */
const renderer = new Marked({
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ raw }) => escape(raw),
    link({ href, raw, text, tokens }) {
      return !raw.startsWith('[') ? escape(text) : `${this.parser.parseInline(tokens)} (${escape(href)})`
    },
  },
})

export function markdown(text: string): Html {
  try {
    if (text.length <= MAX_CHARACTERS && text.split(/[*_]/).length <= MAX_EMPHASIS_SIGNS)
      return new Html(renderer.parse(text, { async: false }))
  } catch {
    // Nested too deeply.
  }
  return markup`<p class="plain">${text}</p>`
}
