import { useId, useState, type ReactNode } from 'react'
import { parse, stringify } from 'yaml'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'

interface Schema {
  type?: string
  description?: string
  default?: unknown
  enum?: unknown[]
  items?: Schema
  properties?: Record<string, Schema>
  required?: string[]
}

/** How one kind of value is typed. Empty text always means the default. */
interface Editor {
  show(value: unknown): string
  read(text: string): unknown
  choices?: string[]
  /** For a box of several lines. */
  format?: string
}

const yaml: Editor = { show: (value) => stringify(value).trimEnd(), read: parse, format: 'YAML.' }

function editorFor(schema: Schema, value: unknown): Editor {
  const choices = schema.type === 'boolean' ? [true, false] : schema.enum
  if (choices)
    return { show: String, read: (text) => choices.find((each) => String(each) === text), choices: choices.map(String) }
  // What is no number goes to the schema as it is, which says so.
  if (schema.type === 'number' || schema.type === 'integer')
    return { show: String, read: (text) => (Number.isFinite(Number(text)) ? Number(text) : text) }
  if (schema.type === 'string')
    return { show: String, read: String, format: String(value).includes('\n') ? '' : undefined }
  if (schema.items?.type !== 'string') return yaml
  return {
    show: (items) => (Array.isArray(items) ? items.join('\n') : String(items)),
    read: (text) => text.split('\n').flatMap((line) => line.trim() || []),
    format: t('One on each line.'),
  }
}

const labelFor = (key: string): string =>
  key
    .replace(/Ms$/, ' (ms)')
    .replaceAll(/(?<=[a-z])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/^./, (first) => first.toUpperCase())

interface InputProps {
  name: string
  schema: Schema
  editor: Editor
  required?: boolean
  value: string
  onChange(text: string): void
}

function Input({ name, schema, editor, onChange, ...rest }: InputProps): ReactNode {
  const id = useId()
  const fallback = schema.default === undefined ? '' : editor.show(schema.default)
  const hint = [schema.description, editor.format].filter(Boolean).join(' ')
  const props = {
    ...rest,
    id,
    className: 'input',
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  }
  const rows = Math.min(12, Math.max(2, (rest.value || fallback).split('\n').length))
  return (
    <div className="field" data-wide={editor.format !== undefined || undefined}>
      <label htmlFor={id}>{labelFor(name)}</label>
      {editor.choices ? (
        <select {...props}>
          <option value="">{fallback ? t('Default ({fallback})', { fallback }) : t('Not set')}</option>
          {editor.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : editor.format === undefined ? (
        <input {...props} placeholder={fallback} />
      ) : (
        <textarea {...props} rows={rows} placeholder={fallback} />
      )}
      {hint && <p>{hint}</p>}
    </div>
  )
}

/** A field for each property of a config's JSON Schema. `save(null)` asks for the defaults. */
export function SchemaForm({
  schema,
  config,
  save,
}: {
  schema: Schema
  config: unknown
  save(config: unknown): Promise<void>
}): ReactNode {
  const [typed, setTyped] = useState<Record<string, string>>({})
  const [error, setError] = useState<string>()
  const values = (schema.properties ? (config ?? {}) : { config }) as Record<string, unknown>
  const fields = Object.entries(schema.properties ?? { config: schema }).map(([name, property]) => ({
    name,
    schema: property,
    editor: editorFor(property, values[name]),
    required: schema.required?.includes(name),
  }))

  function edited(): unknown {
    const next = { ...values }
    for (const { name, editor } of fields) {
      const text = typed[name]
      if (text !== undefined) next[name] = text.trim() === '' ? undefined : editor.read(text)
    }
    return schema.properties ? next : (next.config ?? null)
  }

  async function submit(next: () => unknown): Promise<void> {
    try {
      await save(next())
      setTyped({})
      setError(undefined)
    } catch (problem) {
      setError(errorText(problem))
    }
  }

  return (
    <form
      className="plugin-form"
      onSubmit={(event) => {
        event.preventDefault()
        void submit(edited)
      }}
    >
      {fields.map((field) => (
        <Input
          key={field.name}
          {...field}
          value={typed[field.name] ?? (values[field.name] == null ? '' : field.editor.show(values[field.name]))}
          onChange={(text) => setTyped({ ...typed, [field.name]: text })}
        />
      ))}
      {error && <p role="alert">{error}</p>}
      <div className="row">
        <Button type="submit" variant="primary" disabled={Object.keys(typed).length === 0}>
          {t('Save')}
        </Button>
        <Button onClick={() => void submit(() => null)}>{t('Reset')}</Button>
      </div>
    </form>
  )
}
