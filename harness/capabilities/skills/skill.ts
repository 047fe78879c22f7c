import { readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { parseDocument } from 'yaml'
import { encodingOf } from '#capabilities/fs/text/encoding'
import { describeError } from '#core/errors'

export interface Skill {
  name: string
  file: string
  description: string
  hint?: string
  /** The names that `$name` may use for the arguments, in order. */
  parameters: string[]
  forModel: boolean
  forPerson: boolean
  body: string
  /** Why it cannot be used. */
  problem?: string
}

const MAX_BYTES = 2 ** 19
const MAX_DESCRIPTION = 1024
const MAX_DEPTH = 3
/** For each root. An untrusted project chooses what is there, loops of links included. */
const MAX_FOLDERS = 2000

/** `description: Use when: …` is not YAML, but it is common, so a header that does not parse is read by lines. */
function fieldsOf(header: string): Map<string, string> {
  const document = parseDocument(header, { schema: 'failsafe' })
  const entries: [string, unknown][] = document.errors.length
    ? Array.from(header.matchAll(/^([\w-]+) *:(?: *[>|][+-]?$)?(.*(?:\n[ \t].*)*)/gm), ([, key, value]) => [
        key!,
        value!.trim().replace(/^(["'])(.*)\1$/s, '$2'),
      ])
    : Object.entries((document.toJS() ?? {}) as object)
  const textOf = (value: unknown): string =>
    Array.isArray(value) ? `[${value.join(' ')}]` : typeof value === 'string' ? value : ''
  return new Map(entries.map(([key, value]) => [key.toLowerCase(), textOf(value).replaceAll(/\s+/g, ' ').trim()]))
}

function parseSkill(text: string, file: string, fallbackName: string): Skill {
  const [whole = '', header = ''] = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? []
  const fields = fieldsOf(header)
  const body = text.slice(whole.length).trim()
  const description = fields.get('description') || (/^[# ]*(.*)/.exec(body)?.[1] ?? '')
  return {
    name: (fields.get('name') || fallbackName)
      .normalize()
      .replaceAll(/[^\p{L}\p{N}_:.-]+/gu, '-')
      .slice(0, 64),
    file,
    description: `${description} ${fields.get('when_to_use') ?? ''}`.trim().slice(0, MAX_DESCRIPTION),
    hint: fields.get('argument-hint'),
    parameters: fields.get('arguments')?.match(/[\w-]+/g) ?? [],
    forModel: !/^(true|yes|on)$/i.test(fields.get('disable-model-invocation') ?? ''),
    forPerson: !/^(false|no|off)$/i.test(fields.get('user-invocable') ?? ''),
    body,
    problem: !whole && /^\s*---/.test(text) ? 'its front matter has no closing ---' : undefined,
  }
}

const parsed = new Map<string, { stamp: string; skill: Skill }>()

async function readSkill(file: string, name: string): Promise<Skill> {
  try {
    const stats = statSync(file)
    if (!stats.isFile() || stats.size === 0) throw new Error('it is empty, or not a file')
    if (stats.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES >> 10} KB`)
    const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`
    if (parsed.get(file)?.stamp !== stamp) {
      const bytes = readFileSync(file)
      const text = (await encodingOf(bytes)).decoder()(bytes).replaceAll(/\r\n?/g, '\n')
      parsed.set(file, { stamp, skill: parseSkill(text, file, name) })
    }
    return parsed.get(file)!.skill
  } catch (error) {
    return { ...parseSkill('', file, name), problem: describeError(error).message }
  }
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.') && name !== 'node_modules')
  } catch {
    return []
  }
}

/** A `skills` folder holds a folder for each skill. In a `commands` folder, each Markdown file is for the person alone. */
export async function skillsIn(root: string): Promise<Skill[]> {
  const skills: Skill[] = []
  const queue = [{ folder: root, depth: 0 }]
  for (const { folder, depth } of queue) {
    const entries = entriesOf(folder).sort()
    const main = depth > 0 && entries.find((name) => name.toLowerCase() === 'skill.md')
    if (main) skills.push(await readSkill(path.join(folder, main), path.basename(folder)))
    for (const name of main ? [] : entries) {
      const inner = path.join(folder, name)
      if (path.basename(root) === 'commands' && /\.md$/i.test(name)) {
        skills.push({ ...(await readSkill(inner, name.slice(0, -3))), forModel: false })
      } else if (depth < MAX_DEPTH && queue.length < MAX_FOLDERS) queue.push({ folder: inner, depth: depth + 1 })
    }
  }
  return skills
}

/** The arguments of a command. Quotes group words. */
export const wordsOf = (input: string): string[] =>
  Array.from(input.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), ([word, double, single]) => double ?? single ?? word)

/** The body with its placeholders filled. One pass, so that an argument is never taken for a placeholder. */
export function fillIn({ body, parameters }: Skill, input: string, variables: Record<string, string>): string {
  const words = wordsOf(input)
  return body.replaceAll(/\$(?:\{(\w+)\}|ARGUMENTS\[(\d+)\]|(\w+))/g, (placeholder, ...groups: string[]) => {
    const [variable, index, name = ''] = groups
    if (variable) return Object.hasOwn(variables, variable) ? variables[variable]! : placeholder
    if (name === 'ARGUMENTS') return input
    return words[Number(index ?? (parameters.includes(name) ? parameters.indexOf(name) : name))] ?? placeholder
  })
}
