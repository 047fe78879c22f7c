import { parentPort, workerData } from 'node:worker_threads'
import { tables } from '@joplin/turndown-plugin-gfm'
import { createDocument } from '@mixmark-io/domino'
import Turndown from 'turndown'

/** Only what the page itself marks as furniture goes. Guessing at the article drops most of many reference pages. */
const FURNITURE = `script, style, noscript, template, svg, iframe, button, select, dialog, nav, body > header, footer,
  [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], img[src^="data:"]`

const { html, url } = workerData as { html: string; url: string }
const document = createDocument(html, true)
const base = URL.parse(document.querySelector('base[href]')?.getAttribute('href') ?? '', url)?.href ?? url
for (const element of Array.from(document.querySelectorAll(FURNITURE))) element.remove()

function link(text: string, target: string | null): string {
  const address = target && !target.startsWith('#') && URL.parse(target, base)
  if (/^[\s#§¶]*$/.test(text)) return ''
  return address && address.protocol !== 'javascript:' ? `[${text.trim()}](${address.href})` : text
}

const turndown = new Turndown({ headingStyle: 'atx', bulletListMarker: '-' })
turndown.use(tables)
turndown.addRule('link', { filter: 'a', replacement: (text, element) => link(text, element.getAttribute('href')) })
turndown.addRule('image', {
  filter: 'img',
  replacement: (_, element) =>
    link(element.getAttribute('alt') ?? '', element.getAttribute('src')).replace(/^\[/, '!['),
})
turndown.addRule('code', {
  filter: 'pre',
  replacement(_, element) {
    for (const end of Array.from(element.querySelectorAll('br'))) end.replaceWith('\n')
    const { textContent, outerHTML } = element
    const fence = textContent.includes('```') ? '``````' : '```'
    const language = /\blang(?:uage)?-([\w+#]+)/.exec(outerHTML.slice(0, 300))?.[1] ?? ''
    return `\n\n${fence}${language}\n${textContent.trimEnd()}\n${fence}\n\n`
  },
})
// A model reads the text and nothing renders it, so backslashes would only spoil names such as __init__.
turndown.escape = (text) => text

const markdown = turndown.turndown(document.querySelector('main, [role=main]') ?? document.body)
const { title } = document
parentPort!.postMessage(title && markdown && !markdown.startsWith('# ') ? `# ${title}\n\n${markdown}` : markdown)
