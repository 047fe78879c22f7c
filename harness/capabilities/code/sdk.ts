/** The part of JSON Schema that shapes a type. Schemas also come from outside, so every field may be missing. */
interface Schema {
  type?: string | string[]
  description?: string
  const?: unknown
  enum?: unknown[]
  anyOf?: Schema[]
  oneOf?: Schema[]
  items?: Schema
  properties?: Record<string, Schema>
  required?: string[]
  additionalProperties?: Schema | boolean
  $ref?: string
  $defs?: Record<string, Schema>
  definitions?: Record<string, Schema>
}

export interface Signature {
  name: string
  /** Left out, with the arguments' descriptions, where the model has the tool's schema anyway. */
  description?: string
  input: Schema
  output: Schema
}

interface Field {
  name: string
  type: string
  optional: boolean
  note?: string
}

interface Dialect {
  primitives: Record<string, string>
  unknown: string
  literal(value: unknown): string
  array(item: string): string
  map(value: string): string
  object(fields: Field[]): string
  method(name: string, fields: Field[], output: string, description?: string): string
  module(methods: string): string
}

const isIdentifier = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name)
const key = (name: string): string => (isIdentifier(name) ? name : JSON.stringify(name))
const comment = (text?: string): string => (text ? `/** ${text.replaceAll('*/', '*\\/')} */ ` : '')

const typescript: Dialect = {
  primitives: { string: 'string', number: 'number', integer: 'number', boolean: 'boolean', null: 'null' },
  unknown: 'unknown',
  literal: (value) => JSON.stringify(value),
  array: (item) => (/^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`),
  map: (value) => `Record<string, ${value}>`,
  object: (fields) =>
    `{ ${fields.map(({ name, type, optional, note }) => `${comment(note)}${key(name)}${optional ? '?' : ''}: ${type}`).join('; ')} }`,
  method: (name, fields, output, description) =>
    `${description ? `  ${comment(description).trim()}\n` : ''}  ${key(name)}(args: ${typescript.object(fields)}): Promise<${output}>`,
  module: (methods) => `declare const tools: {\n${methods}\n}`,
}

const PYTHON_CONSTANTS: Record<string, string> = { true: 'True', false: 'False', null: 'None' }

const python: Dialect = {
  primitives: { string: 'str', number: 'float', integer: 'int', boolean: 'bool', null: 'None' },
  unknown: 'Any',
  literal: (value) => `Literal[${PYTHON_CONSTANTS[JSON.stringify(value)] ?? JSON.stringify(value)}]`,
  array: (item) => `list[${item}]`,
  map: (value) => `dict[str, ${value}]`,
  object: (fields) =>
    `TypedDict[{${fields.map(({ name, type, optional }) => `${JSON.stringify(name)}: ${optional ? `NotRequired[${type}]` : type}`).join(', ')}}]`,
  method(name, fields, output, description) {
    const parameters = fields.map((field) => `${key(field.name)}: ${field.type}${field.optional ? ' = ...' : ''}`)
    const notes = fields.flatMap((field) => (field.note ? `${field.name}: ${field.note}` : []))
    const body = description ? `\n        """${[description, ...notes].join('\n        ')}"""` : ' ...'
    return `    async def ${key(name)}(${parameters.length > 0 ? '*, ' : ''}${parameters.join(', ')}) -> ${output}:${body}`
  },
  module: (methods) => `class tools:\n${methods}`,
}

const DIALECTS = { typescript, python }
export type Language = keyof typeof DIALECTS

/** Writes the types of one schema. A reference that leads back to itself is unknown the second time. */
function writer(
  dialect: Dialect,
  root: Schema,
  notes: boolean,
): { typeOf(schema: Schema): string; fieldsOf(schema: Schema): Field[] } {
  const entered = new Set<string>()
  const union = (types: string[]): string => [...new Set(types)].join(' | ')

  const fieldsOf = ({ properties = {}, required }: Schema): Field[] =>
    Object.entries(properties).map(([name, schema]) => ({
      name,
      type: typeOf(schema),
      optional: !required?.includes(name),
      note: notes ? schema.description : undefined,
    }))

  function typeOf(schema: Schema): string {
    const { type, $ref, additionalProperties: values } = schema
    if ($ref) {
      const target = { ...root.$defs, ...root.definitions }[$ref.split('/').at(-1)!]
      if (!target || entered.has($ref)) return dialect.unknown
      entered.add($ref)
      const resolved = typeOf(target)
      entered.delete($ref)
      return resolved
    }
    const literals = schema.const === undefined ? schema.enum : [schema.const]
    if (literals) return union(literals.map(dialect.literal))
    const choices = Array.isArray(type)
      ? type.map((each) => ({ ...schema, type: each }))
      : (schema.anyOf ?? schema.oneOf)
    if (choices) return union(choices.map(typeOf))
    if (type === 'array') return dialect.array(typeOf(schema.items ?? {}))
    if (schema.properties) return dialect.object(fieldsOf(schema))
    if (type === 'object') return dialect.map(typeof values === 'object' ? typeOf(values) : dialect.unknown)
    return dialect.primitives[String(type)] ?? dialect.unknown
  }

  return { typeOf, fieldsOf }
}

/** The declaration of `tools` that a model writes its programs against. */
export function renderSdk(language: Language, signatures: Signature[]): string {
  const dialect = DIALECTS[language]
  const methods = signatures.map(({ name, description, input, output }) => {
    const fields = writer(dialect, input, description !== undefined).fieldsOf(input)
    return dialect.method(name, fields, writer(dialect, output, true).typeOf(output), description)
  })
  return `\`\`\`${language}\n${dialect.module(methods.join('\n'))}\n\`\`\``
}
