import { globSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { parseSync } from 'rolldown/utils'
import { ROOT } from './programs.ts'

export const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8')
export const sources = (pattern: string) =>
  globSync(pattern, { cwd: ROOT }).filter((file) => !/\.(test|optin)\./.test(file))

type Child = 'parent' | 'callee' | 'object' | 'property' | 'key' | 'consequent' | 'alternate' | 'openingElement'

/** The fields of ESTree nodes that the checks read. A node has only those of its `type`. */
export interface Node extends Record<Child, Node>, Record<'arguments' | 'properties' | 'quasis', Node[]> {
  type: string
  file: string
  cooked: string
  name: Node & string
  value: Node & string
}

/** Every syntax node of the files, with its `parent` and `file`. */
export function nodesOf(files: string[]) {
  const nodes: Node[] = []
  const visit = (node: Node, parent: Node | undefined, file: string) => {
    const children = Object.values(node).flat() as Node[]
    nodes.push(Object.assign(node, { parent, file }))
    for (const child of children) if (typeof child?.type === 'string') visit(child, node, file)
  }
  for (const file of files) visit(parseSync(file, read(file)).program as unknown as Node, undefined, file)
  return nodes
}

/** The texts that an expression can be, with `{}` for each part that is not written out. */
export function textsOf(node: Node): string[] {
  if (node?.type === 'ConditionalExpression') return [...textsOf(node.consequent), ...textsOf(node.alternate)]
  if (node?.type === 'TemplateLiteral') return [node.quasis.map((part) => part.value.cooked).join('{}')]
  return node?.type === 'Literal' && typeof node.value === 'string' ? [node.value] : []
}
