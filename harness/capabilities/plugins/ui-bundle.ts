import path from 'node:path'
import { compileModule, readSource } from './compile.ts'
import { UI_IMPORTS } from './status.ts'

/** Joins a UI module and the files that it imports into a script that exports a `UiBundle`. */
export function bundleUi(entry: string, paths: Set<string>): string {
  const files = [entry]
  const [modules, styles]: [string[], string[]] = [[], []]
  for (const file of files) {
    paths.add(file)
    const isStyle = file.endsWith('.css')
    if (isStyle) styles.push(readSource(file))
    const { code, imports } = compileModule(isStyle ? '' : readSource(file), file)
    const links: Record<string, number> = {}
    for (const name of imports) {
      if (UI_IMPORTS.some((shared) => shared === name)) continue
      if (!name.startsWith('.'))
        throw new Error(`${file} imports "${name}". UI can import its own files and ${UI_IMPORTS.join(', ')}`)
      const target = path.resolve(path.dirname(file), name)
      links[name] = files.includes(target) ? files.indexOf(target) : files.push(target) - 1
    }
    modules.push(`{ links: ${JSON.stringify(links)}, run(require, exports) {${code}\n} }`)
  }
  return `export const css = ${JSON.stringify(styles.join('\n'))}\nexport const modules = [${modules.join(',\n')}]\n`
}
