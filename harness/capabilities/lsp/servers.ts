import * as z from 'zod/mini'

const strings = z.array(z.string().check(z.minLength(1)))

const serverSettings = z.strictObject({
  enabled: z.optional(z.boolean()),
  command: z.optional(strings.check(z.minLength(1))),
  extensions: z.optional(strings),
  /** Files that mark a project's root. Where a server has any, an edit starts it only below one. */
  markers: z.optional(strings),
  languageId: z.optional(z.string()),
  env: z.optional(z.record(z.string(), z.string())),
  initializationOptions: z.optional(z.unknown()),
  settings: z.optional(z.looseObject({})),
})
type ServerSettings = z.infer<typeof serverSettings>

export type ServerSpec = ServerSettings & { name: string; command: string[]; extensions: string[] }

const TYPESCRIPT = ['ts tsx mts cts js jsx mjs cjs', 'tsconfig.json jsconfig.json'] as const
const PYTHON = ['py pyi', 'pyproject.toml pyrightconfig.json setup.py setup.cfg requirements.txt'] as const

function known(command: string, extensions: string, markers: string, more?: ServerSettings): ServerSpec {
  const [argv, name] = [command.split(' '), command.split(' ')[0]!]
  return { name, command: argv, extensions: extensions.split(' '), markers: markers.split(' '), ...more }
}

/** For one language, the first that starts is used. */
const KNOWN = [
  known('typescript-language-server --stdio', ...TYPESCRIPT, {
    // Its syntax server would answer in part while the project loads, and there is no network to fetch types from.
    initializationOptions: { tsserver: { useSyntaxServer: 'never' }, disableAutomaticTypingAcquisition: true },
  }),
  known('tsc --lsp --stdio', ...TYPESCRIPT),
  known('pyright-langserver --stdio', ...PYTHON),
  known('basedpyright-langserver --stdio', ...PYTHON),
  known('pylsp', ...PYTHON),
  known('gopls', 'go', 'go.mod go.work'),
  known('rust-analyzer', 'rs', 'Cargo.toml'),
  known('clangd', 'c h cc cpp cxx hpp', 'compile_commands.json build/compile_commands.json compile_flags.txt .clangd'),
]

export const lspSection = z
  .record(z.string(), serverSettings)
  .check(
    z.refine(
      (all) =>
        Object.entries(all).every(
          ([name, own]) => KNOWN.some((each) => each.name === name) || (own.command && own.extensions),
        ),
      'a server that Bridle does not know needs `command` and `extensions`',
    ),
  )

/** The person's own servers come first. */
export function allServers(configured: Record<string, ServerSettings> = {}): ServerSpec[] {
  const own = Object.keys(configured).filter((name) => !KNOWN.some((each) => each.name === name))
  return [...own.map((name) => ({ name, command: [], extensions: [] })), ...KNOWN].map((base) => {
    const spec = { ...base, ...configured[base.name] }
    return { ...spec, extensions: spec.extensions.map((extension) => extension.replace(/^\./, '').toLowerCase()) }
  })
}
