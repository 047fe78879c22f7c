import type { Agent } from '../agent/agent.ts'
import { BridleError } from '../errors.ts'
import type { Context } from '../kernel/plugin.ts'
import { Registry } from '../kernel/registry.ts'
import { textOf, userMessage, type Message, type UserMessage } from '../llm/messages.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    prompt: Prompt
  }
}

export interface Section {
  name: string
  /** Lowest first: 0 is the persona, 100 and up is guidance on tools. */
  order: number
  /** A string may use `{{variables}}`. What a function returns is taken as it is. */
  text: string | ((agent: Agent) => string)
  /** This section is the whole prompt. */
  complete?: boolean
}

/** A fact that can change during a session, and so travels as a message and not in the system prompt. */
export interface ContextNote {
  key: string
  label: string
  text: string
}

/**
 * Called before every step; a note is sent only if it differs from the last with its key. Do costly work only on
 * `rescan`, which is true at the start of a turn and after compaction.
 */
export type ContextSource = (agent: Agent, rescan: boolean) => ContextNote[] | Promise<ContextNote[]>

/** The system prompt, fixed for a session, and the context that follows it. */
export class Prompt {
  readonly #sections = new Registry<Section>('prompt section')
  readonly #variables = new Registry<(agent: Agent) => string>('prompt variable')
  readonly #sources = new Registry<ContextSource>('context source')
  /** By history array, which compaction swaps: notes that it removed are then sent again. */
  readonly #seen = new WeakMap<readonly Message[], { length: number; texts: Map<string, string> }>()

  section(ctx: Context, section: Section): () => Promise<void> {
    return this.#sections.add(ctx, section.name, section)
  }

  variable(ctx: Context, name: string, value: (agent: Agent) => string): () => Promise<void> {
    return this.#variables.add(ctx, name, value)
  }

  context(ctx: Context, name: string, source: ContextSource): () => Promise<void> {
    return this.#sources.add(ctx, name, source)
  }

  assemble(agent: Agent): string {
    const all = [...this.#sections.visible(agent.scope).values()]
    const complete = all.findLast((section) => section.complete)
    return (complete ? [complete] : all)
      .sort((a, b) => a.order - b.order || (a.name < b.name ? -1 : 1))
      .map((section) => this.#render(section, agent).trim())
      .filter(Boolean)
      .join('\n\n')
  }

  /** The notes that are new to the model, as messages to log. */
  async pendingContext(agent: Agent, opensTurn: boolean): Promise<UserMessage[]> {
    const { history } = agent.session
    const rescan = opensTurn || !this.#seen.has(history)
    const seen = this.#seen.get(history) ?? { length: 0, texts: new Map<string, string>() }
    for (const message of history.slice(seen.length)) {
      if (message.role === 'user' && message.key) seen.texts.set(message.key, textOf(message.content))
    }
    this.#seen.set(history, { ...seen, length: history.length })
    const messages: UserMessage[] = []
    for (const [source, notes] of [...this.#sources.visible(agent.scope)].sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const { key, label, text } of await notes(agent, rescan)) {
        if (seen.texts.get(key) !== text.toWellFormed()) messages.push(userMessage(text, { source, label, key }))
      }
    }
    return messages
  }

  #render({ name, text }: Section, agent: Agent): string {
    if (typeof text === 'function') return text(agent)
    return text.replaceAll(/\{\{\s*([\w.-]+)\s*\}\}/g, (_, variable: string) => {
      const value = this.#variables.get(variable, agent.scope)
      if (value) return value(agent)
      throw new BridleError(
        'UNKNOWN_VARIABLE',
        `The prompt section "${name}" uses {{${variable}}}, which no plugin defines.`,
      )
    })
  }
}
