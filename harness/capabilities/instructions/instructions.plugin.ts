import { existsSync } from 'node:fs'
import path from 'node:path'
import { seenFiles } from '#capabilities/fs/events'
import { encodingOf } from '#capabilities/fs/text/encoding'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { ContextNote } from '#core/prompt/prompt'
import type { Projection } from '#core/session/events'
import { isInside } from '#native-sandbox/paths'
import { descent, foldersDownTo } from './folders.ts'

/** In each folder, the first of these that has any text. */
const NAMES = ['AGENTS.md', 'agents.md', 'Agents.md', 'AGENTS.MD', 'CLAUDE.md', 'claude.md', 'Claude.md']
const MAX_CHARACTERS = 40_000
const KEY = 'instructions:'

/** The folders whose instructions this session has been sent. */
const toldFolders: Projection<Set<string>> = {
  init: () => new Set(),
  apply(folders, event) {
    const key = event.type === 'user/message' && event.data.message.key
    return key && key.startsWith(KEY) ? folders.add(key.slice(KEY.length)) : folders
  },
}

/** A dependency's instructions are a stranger's, and are meant for its own developers. */
const isOwn = (cwd: string, folder: string): boolean =>
  isInside(cwd, folder) && !/[\\/](node_modules|site-packages|vendor|\.git)([\\/]|$)/.test(folder.slice(cwd.length))

export default definePlugin({
  inject: ['fs', 'kernel', 'prompt'],
  apply(ctx) {
    const { fs, kernel, prompt } = ctx
    const visits = new WeakMap<Agent, { checked: Set<string>; touched: Set<string> }>()

    async function textOf(agent: Agent, file: string): Promise<string> {
      try {
        // The first chunk holds more than is ever sent.
        for await (const chunk of fs.read({ agent }, file)) {
          const text = (await encodingOf(chunk)).decoder()(chunk).replaceAll('\r\n', '\n').trim()
          return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}\n[Cut here: read the rest.]` : text
        }
        return ''
      } catch (error) {
        const { code, message } = describeError(error)
        return ['SANDBOX_DENIED', 'NOT_A_FILE'].includes(code) ? '' : `[It could not be read: ${message}]`
      }
    }

    async function noteFor(agent: Agent, folder: string): Promise<ContextNote[]> {
      const key = KEY + folder
      const isHome = folder === kernel.home
      for (const file of NAMES.map((name) => path.join(folder, name))) {
        const text = existsSync(file) && (await textOf(agent, file))
        if (!text) continue
        const label = isHome ? 'Your AGENTS.md' : path.relative(agent.cwd, file)
        const opening = isHome
          ? "The person's own instructions for every project"
          : `Instructions from ${label}, for all in its folder. Follow them; a deeper file, or the person, overrules them`
        return [{ key, label, text: `${opening}:\n\n${text}` }]
      }
      if (!agent.session.project(toldFolders).has(folder)) return []
      return [{ key, label: 'Instructions removed', text: `The instructions from ${folder} no longer apply.` }]
    }

    ctx.on('tools/result', ({ agent, input }) => {
      const { path: file, cwd } = input as Record<string, unknown>
      // Taking a file for a folder does no harm: it holds no instructions, and its parents are looked at.
      for (const given of [file, cwd]) {
        if (typeof given === 'string') visits.get(agent)?.touched.add(path.resolve(agent.cwd, given))
      }
    })

    prompt.context(ctx, 'instructions', async (agent, rescan) => {
      const { cwd, session } = agent
      const folders: string[] = []
      if (rescan) {
        const seen = session.project(seenFiles).keys().map(path.dirname)
        const touched = new Set([...session.project(toldFolders), ...seen, ...(visits.get(agent)?.touched ?? [])])
        visits.set(agent, { checked: new Set(), touched })
        folders.push(kernel.home, ...foldersDownTo(cwd))
      }
      const visit = visits.get(agent)
      if (!visit) return []
      for (const folder of visit.touched) if (isOwn(cwd, folder)) folders.push(...descent(cwd, folder))
      visit.touched.clear()
      const notes: ContextNote[] = []
      for (const folder of folders) {
        if (visit.checked.has(folder)) continue
        visit.checked.add(folder)
        if (!session.project(seenFiles).has(folder)) notes.push(...(await noteFor(agent, folder)))
      }
      return notes
    })
  },
})
