import type { ConversationItem } from '#api/conversation'
import { typedText } from './content.tsx'

const MAX_HIGHLIGHTS = 500

function textOfRow(item: ConversationItem): string {
  switch (item.kind) {
    case 'user':
    case 'notice':
      return typedText(item.message.content)
    case 'text':
      // A phrase is found as it reads, across emphasis.
      return `${item.text}\n${item.text.replace(/[*`]/g, '')}`
    case 'reasoning':
      return item.text
    case 'tool': {
      const view = item.result?.view
      const shown =
        view?.card === 'diff' ? view.hunks.flatMap(({ lines }) => lines) : [typedText(item.result?.content ?? [])]
      return [item.title, item.card === 'generic' ? item.arguments : '', ...shown].join('\n')
    }
    case 'turn-end':
      return item.error?.message ?? ''
    case 'event':
      return ''
  }
}

/** An item never changes, so this is worked out once for each. */
const lowered = new WeakMap<ConversationItem, string>()

export function hasText(item: ConversationItem, sought: string): boolean {
  if (!lowered.has(item)) lowered.set(item, textOfRow(item).toLowerCase())
  return lowered.get(item)!.includes(sought)
}

/** A match may run over several nodes, as in coloured code. */
function rangesIn(root: HTMLElement, sought: string): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  const nodes: { node: Node; start: number }[] = []
  let text = ''
  for (let node; (node = walker.nextNode()); text += node.nodeValue) nodes.push({ node, start: text.length })
  const point = (at: number, past: number): [Node, number] => {
    const { node, start } = nodes.findLast((each) => each.start <= at)!
    return [node, at - start + past]
  }
  const matches = text.matchAll(new RegExp(sought.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi')).take(MAX_HIGHLIGHTS)
  return Array.from(matches, ({ index, 0: match }) => {
    const range = new Range()
    range.setStart(...point(index, 0))
    range.setEnd(...point(index + match.length - 1, 1))
    return range
  })
}

/** Colours the text in whatever rows are drawn, and brings the current row's into view. Returns the way to stop. */
export function highlightIn(scroller: HTMLElement, sought: string): () => void {
  let isShown = false
  let frame = 0
  function paint(): void {
    const row = scroller.querySelector<HTMLElement>('[data-found]')
    const own = row ? rangesIn(row, sought) : []
    CSS.highlights.set('found', new Highlight(...rangesIn(scroller, sought)))
    CSS.highlights.set('found-here', new Highlight(...own))
    if (isShown || !own[0] || !row?.checkVisibility({ visibilityProperty: true })) return
    isShown = true
    // From the innermost box that scrolls outwards.
    for (let box = own[0].startContainer.parentElement; box && scroller.contains(box); box = box.parentElement) {
      const [match, view] = [own[0].getBoundingClientRect(), box.getBoundingClientRect()]
      if (match.top < view.top || match.bottom > view.bottom) box.scrollTop += match.top - view.top - view.height / 2
      if (match.right > view.right) box.scrollLeft += match.left - view.left - view.width / 2
    }
  }
  function schedule(): void {
    cancelAnimationFrame(frame)
    frame = requestAnimationFrame(paint)
  }
  const observer = new MutationObserver(schedule)
  observer.observe(scroller, { subtree: true, childList: true, characterData: true, attributeFilter: ['style'] })
  schedule()
  return () => {
    observer.disconnect()
    cancelAnimationFrame(frame)
    CSS.highlights.clear()
  }
}
