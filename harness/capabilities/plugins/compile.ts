import { readFileSync } from 'node:fs'
import { transform, type Transform } from 'sucrase'

export const readSource = (file: string): string => new TextDecoder().decode(readFileSync(file))

/** JavaScript, with every line where it was. */
export function compile(source: string, filePath: string, ...more: Transform[]): string {
  const transforms: Transform[] = ['typescript', ...(filePath.endsWith('x') ? ['jsx' as const] : []), ...more]
  const options = { disableESTransforms: true, jsxRuntime: 'automatic', production: true } as const
  return transform(source, { ...options, transforms, filePath }).code
}

/** The module as CommonJS, and what it imports. */
export function compileModule(source: string, file: string): { code: string; imports: string[] } {
  const code = compile(source, file, 'imports')
  return { code, imports: Array.from(code.matchAll(/(?<![.\w])require\((['"])(.+?)\1\)/g), (found) => found[2]!) }
}
