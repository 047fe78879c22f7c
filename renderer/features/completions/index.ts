import { File, Folder, MessageSquare } from 'lucide-react'
import { mentionOf, SESSION_PREFIX } from '#api/context'
import { call } from '../../app/connection.ts'
import type { Feature, Suggestion } from '../../app/feature.ts'
import { useSessions } from '../../app/state/sessions.ts'
import type { Tab } from '../../app/state/tabs.ts'
import { fromHost, t } from '../../language/translate.ts'
import { baseName } from '../../ui/format.ts'

const SESSIONS_AMONG_FILES = 3

async function suggestCommands(query: string, { sessionId: id, cwd, options }: Tab): Promise<Suggestion[]> {
  const preset = useSessions.getState().byId[id ?? '']?.preset ?? options.preset
  const place = (name: string): number => name.toLowerCase().indexOf(query.toLowerCase())
  return (await call('commands.list', { id, cwd, preset }))
    .filter(({ name }) => place(name) >= 0)
    .sort((a, b) => place(a.name) - place(b.name))
    .map(({ name, hint = '', description }) => ({
      label: `/${name} ${hint}`.trim(),
      description: fromHost(description),
      insert: `/${name} `,
    }))
}

async function suggestSessions(query: string, { sessionId, cwd }: Tab): Promise<Suggestion[]> {
  return (await call('sessions.list', { cwd, parentId: null, archived: false, limit: 200 }))
    .filter(({ id, title }) => id !== sessionId && title && title.toLowerCase().includes(query.toLowerCase()))
    .map(({ id, title }) => ({
      label: title,
      description: t('Session'),
      icon: MessageSquare,
      insert: `${mentionOf(SESSION_PREFIX + id)} `,
    }))
}

async function suggestMentions(typed: string, tab: Tab): Promise<Suggestion[]> {
  if (typed.startsWith(SESSION_PREFIX)) return suggestSessions(typed.slice(SESSION_PREFIX.length), tab)
  const [paths, sessions] = await Promise.all([
    call('mentions.paths', { cwd: useSessions.getState().byId[tab.sessionId ?? '']?.worktree?.cwd ?? tab.cwd, typed }),
    suggestSessions(typed, tab),
  ])
  const files = paths.map((path) => ({
    label: baseName(path),
    description: path.slice(0, path.lastIndexOf(baseName(path))),
    icon: path.endsWith('/') ? Folder : File,
    insert: `${mentionOf(path)} `,
  }))
  return [...files, ...sessions.slice(0, SESSIONS_AMONG_FILES)]
}

export default {
  completions: [
    { trigger: '/', atStart: true, suggest: suggestCommands },
    { trigger: '@', suggest: suggestMentions },
  ],
} satisfies Feature
