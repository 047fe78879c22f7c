/** Writes the Python SDK's types from the contract, as the compiler sees it. Each build does, so they cannot drift. */
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { API, SymbolFlags, TypeFlags, type Type } from 'typescript/sync'

const SDK = path.resolve('harness/sdk/python')
const HEADER = `# Made by \`npm run build\` from harness/api/contract.ts. Do not edit.
# mypy: disable-error-code="performance-limit"
from collections.abc import Callable
from typing import Any, Literal, Never, NotRequired, TypeAlias, TypedDict, Union, overload
`
const PRIMITIVES: [TypeFlags, string][] = [
  [TypeFlags.Any | TypeFlags.Unknown, 'Any'],
  [TypeFlags.Void | TypeFlags.Undefined | TypeFlags.Null, 'None'],
  [TypeFlags.Never, 'Never'],
  [TypeFlags.String | TypeFlags.TemplateLiteral, 'str'],
  [TypeFlags.Number | TypeFlags.NumberLiteral, 'float'],
  [TypeFlags.Boolean, 'bool'],
]

const api = new API()
const project = api.createSnapshot({ openProjects: [path.resolve('harness/tsconfig.json')] }).getProjects()[0]!
const { checker } = project
const definitions = new Map<string, string>()
const names = new Map<number, string>()

const pascal = (text: string): string =>
  text.replaceAll(/(?:^|[^a-z\d]+)([a-z\d]?)/gi, (_, first: string) => first.toUpperCase())
const fields = (type: Type): Record<string, Type> =>
  Object.fromEntries(type.getProperties().map((field) => [field.name, checker.getTypeOfSymbol(field)]))

/** The name is taken before `body` runs, since a type may contain itself. */
function define(type: Type, wanted: string, body: (name: string) => string): string {
  let name = wanted
  for (let count = 2; definitions.has(name); count++) name = wanted + count
  names.set(type.id, name)
  definitions.set(name, '').set(name, body(name))
  return name
}

function union(members: readonly Type[], place: string): string {
  const spelled = members.map((member) => {
    const tag = ['type', 'kind', 'card', 'role']
      .map((key) => (member.isObjectType() || member.isIntersectionType()) && fields(member)[key])
      .find((each) => each && each.isStringLiteralType())
    return python(member, place + (tag && tag.isStringLiteralType() ? pascal(tag.value) : ''))
  })
  return [...new Set(spelled)].join(' | ').replace('Literal[False] | Literal[True]', 'bool')
}

/** `place` names a type that has no name of its own. */
function python(type: Type, place: string): string {
  const known = names.get(type.id) ?? PRIMITIVES.find(([flags]) => type.flags & flags)?.[1]
  if (known) return known
  if (type.isBooleanLiteralType()) return `Literal[${type.value ? 'True' : 'False'}]`
  if (type.isStringLiteralType()) return `Literal['${type.value}']`
  if (type.isUnionType()) return union(type.getTypes(), type.getAliasSymbol()?.name ?? place)
  if (checker.isArrayLikeType(type)) return `list[${python(type.getNumberIndexType()!, `${place}Item`)}]`
  const values = type.getStringIndexType()
  if (values) return `dict[str, ${python(values, `${place}Value`)}]`
  if (!type.isObjectType() && !type.isIntersectionType()) throw new Error(`${place} has no Python type.`)
  const isInterface = (type.getSymbol()?.flags ?? 0) & SymbolFlags.Interface
  return define(type, isInterface ? type.getSymbol()!.name : place, (name) => {
    const entries = type.getProperties().map((field) => {
      const value = checker.getTypeOfSymbol(field)
      // JSON leaves out what is undefined.
      const all = value.isUnionType() ? value.getTypes() : [value]
      const present = all.filter(({ flags }) => !(flags & TypeFlags.Undefined))
      const isOptional = field.flags & SymbolFlags.Optional || present.length < all.length
      const inner = name + pascal(field.name)
      const spelled = `"${present.length < all.length ? union(present, inner) || 'Never' : python(value, inner)}"`
      return `    "${field.name}": ${isOptional ? `NotRequired[${spelled}]` : spelled},\n`
    })
    return `${name} = TypedDict("${name}", {\n${entries.join('')}})`
  })
}

const source = checker.getSymbolOfSourceFile(path.join(SDK, 'source-types.ts'))!
const { named, call, subscribe } = fields(checker.getDeclaredTypeOfSymbol(checker.getExportsOfModule(source)[0]!))
for (const [alias, type] of Object.entries(fields(named!))) {
  if (type.isUnionType()) define(type, alias, () => `${alias}: TypeAlias = Union["${union(type.getTypes(), alias)}"]`)
}

function overloads(endpoints: Type, signature: (start: string, output: string) => string): string {
  return Object.entries(fields(endpoints))
    .map(([name, endpoint]) => {
      const { input, output } = fields(endpoint)
      const start = `self, name: Literal["${name}"], input: ${python(input!, `${pascal(name)}Input`)}`
      return `    @overload\n    def ${signature(start, python(output!, `${pascal(name)}Output`))}: ...\n`
    })
    .join('')
}

const LISTENING = 'name: str, input: Any, listener: Callable[[Any], object]) -> Callable[[], None]'
const contract = `class Contract:
${overloads(call!, (start, output) => `call(${start}) -> ${output}`)}    def call(self, name: str, input: Any) -> Any:
        """Returns the method's result, or raises BridleError."""
        return self._call(name, input)

${overloads(subscribe!, (start, output) => `subscribe(${start}, listener: Callable[[${output}], object]) -> Callable[[], None]`)}    def subscribe(self, ${LISTENING}:
        """Returns the function that ends the subscription."""
        return self._subscribe(name, input, listener)

    def _call(self, name: str, input: Any) -> Any:
        raise NotImplementedError

    def _subscribe(self, ${LISTENING}:
        raise NotImplementedError
`
writeFileSync(path.join(SDK, 'bridle/contract.py'), [HEADER, ...definitions.values(), '', contract].join('\n'))
api.close()
