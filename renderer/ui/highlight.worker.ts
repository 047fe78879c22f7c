import { common, createLowlight } from 'lowlight'

export type Token = [text: string, className: string]

export interface HighlightRequest {
  id: number
  code: string
  language: string
}

type Node = ReturnType<typeof lowlight.highlight>['children'][number]

const lowlight = createLowlight(common)

function tokenLines({ code, language }: HighlightRequest): Token[][] | undefined {
  if (!lowlight.registered(language)) return undefined
  const lines: Token[][] = [[]]
  const visit = (node: Node, className: string): void => {
    if (node.type === 'element') {
      for (const child of node.children) visit(child, (node.properties.className as string[]).join(' '))
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, index) => {
        if (index > 0) lines.push([])
        if (text) lines.at(-1)!.push([text, className])
      })
    }
  }
  for (const node of lowlight.highlight(language, code).children) visit(node, '')
  return lines
}

addEventListener('message', ({ data }: MessageEvent<HighlightRequest>) => {
  postMessage({ id: data.id, lines: tokenLines(data) })
})
