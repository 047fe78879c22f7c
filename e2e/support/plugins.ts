import { readFileSync } from 'node:fs'
import path from 'node:path'
import { ROOT } from './programs.ts'

/** The worked example: each code block of the guide that starts with its file's name. */
export function guideFiles(): Record<string, string> {
  const guide = readFileSync(path.join(ROOT, 'docs/plugins.md'), 'utf8')
  return Object.fromEntries(
    Array.from(guide.matchAll(/```\w+\n\/\/ (\S+)\n([^]*?)```/g), ([, name, code]) => [name!, code!]),
  )
}

/** A plugin with one tool. `answer` is an expression; `more` runs first when the plugin starts. */
export const toolPlugin = (name: string, answer: string, more = '') => `
import { definePlugin, defineTool, z } from 'bridle/plugin'
export default definePlugin({
  inject: ['tools'],
  config: z.strictObject({ word: z._default(z.string(), 'plain') }),
  apply(ctx, config: { word: string }) {
    ctx.tools.register(ctx, defineTool({
      name: '${name}', description: 'Answers.', input: z.object({}), output: z.string(), card: 'generic',
      title: () => '', execute: async () => ${answer}, render: String,
    }))
    ${more}
  },
})
`
