// These libraries have no types, or only ones that need the DOM's, which the harness must not see.

declare module '@mixmark-io/domino' {
  export interface Element {
    textContent: string
    outerHTML: string
    remove(): void
    replaceWith(text: string): void
    getAttribute(name: string): string | null
    querySelector(selector: string): Element | undefined
    querySelectorAll(selector: string): ArrayLike<Element>
  }
  export function createDocument(html: string, evenIfEmpty: boolean): Element & { title: string; body: Element }
}

declare module 'turndown' {
  import type { Element } from '@mixmark-io/domino'

  export default class Turndown {
    constructor(options: Record<string, string>)
    escape: (text: string) => string
    use(plugin: unknown): void
    addRule(name: string, rule: { filter: string; replacement(content: string, element: Element): string }): void
    turndown(element: Element): string
  }
}

declare module '@joplin/turndown-plugin-gfm' {
  export const tables: unknown
}

declare module 'html-encoding-sniffer' {
  export default function sniff(bytes: Uint8Array, options: Record<string, string | undefined>): string
}
