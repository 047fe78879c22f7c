import type { KeyboardEvent } from 'react'

/** A handler for a list: the up and down arrows move the focus among the elements that match. */
export function arrowsMove(selector: string): (event: KeyboardEvent<HTMLElement>) => void {
  return (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    const items = step ? [...event.currentTarget.querySelectorAll(selector)] : []
    const index = items.indexOf(event.target as Element)
    if (!step || index < 0) return
    event.preventDefault()
    ;(items[index + step] as HTMLElement | undefined)?.focus()
  }
}
