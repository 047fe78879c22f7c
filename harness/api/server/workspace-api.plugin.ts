import { existsSync, statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { composeTree, listNames } from '#core/kernel/rows'
import { addProject, listProjects, projectAt, removeProject, typedFolder } from './projects.ts'

const RECENT_SESSIONS = 200
const RECENT_PROJECTS = 6
const PROMPT = 'prompt:'
const MAX_PROMPTS = 200
const MAX_PROMPT_CHARS = 20_000

export default definePlugin({
  inject: ['api', 'agents', 'kernel', 'state', 'store'],
  apply(ctx) {
    const { api, agents, kernel, state, store } = ctx

    api.method(ctx, 'host.info', () => ({ platform: process.platform, homeFolder: os.homedir() }))
    api.method(ctx, 'presets.list', () =>
      listNames(kernel, 'preset').map((name) => {
        try {
          return { name, description: composeTree(kernel, 'preset', name).description }
        } catch (error) {
          // A mistake in one of the person's own presets must not hide the others.
          return { name, description: describeError(error).message }
        }
      }),
    )

    api.method(ctx, 'projects.list', () => listProjects(state))
    api.method(ctx, 'projects.add', (input) => addProject(state, input.path))
    api.method(ctx, 'projects.remove', (input) => removeProject(state, input.path))
    api.method(ctx, 'projects.recent', () => {
      const used = new Set(store.list({ parentId: null, limit: RECENT_SESSIONS }).map(({ cwd }) => cwd))
      for (const project of listProjects(state)) used.delete(project.path)
      return [...used].filter(existsSync).slice(0, RECENT_PROJECTS).map(projectAt)
    })
    api.method(ctx, 'projects.relocate', async ({ path: from, to }) => {
      if (existsSync(from))
        throw new BridleError('NOT_MOVED', `${from} is still there. Add the other folder as a project.`)
      await agents.relocate(from, typedFolder(to))
      removeProject(state, from)
      return addProject(state, to)
    })

    api.method(ctx, 'files.list', async (input) =>
      (await import('./project-files.ts')).listFiles(input.cwd, input.path),
    )
    api.method(ctx, 'files.read', async (input) => (await import('./project-files.ts')).showFile(input.cwd, input.path))

    api.method(ctx, 'prompts.add', ({ id, text }) => {
      if (!text.trim() || text.length > MAX_PROMPT_CHARS) return
      state.set(`${PROMPT}${id}:${crypto.randomUUID()}`, text)
      for (const [key] of state.entries(PROMPT).slice(0, -MAX_PROMPTS)) state.set(PROMPT + key, undefined)
    })
    api.method(ctx, 'prompts.list', ({ id }) => {
      const all = state.entries(PROMPT).toReversed()
      const own = all.filter(([key]) => key.startsWith(`${id}:`))
      return [...new Set([...own, ...all].map(([, text]) => text as string))]
    })

    api.method(ctx, 'folders.list', async (input) => {
      const folder = typedFolder(input.path ?? '~')
      const isFolder = (name: string): boolean =>
        statSync(path.join(folder, name), { throwIfNoEntry: false })?.isDirectory() ?? false
      const folders = (await readdir(folder, { withFileTypes: true }))
        .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isFolder(entry.name)))
        .map(({ name }) => projectAt(path.join(folder, name)))
        .sort((a, b) => a.name.localeCompare(b.name))
      const parent = path.dirname(folder)
      return { path: folder, parent: parent === folder ? undefined : parent, folders }
    })

    api.method(ctx, 'viewState.get', ({ key }) => state.get(`view:${key}`))
    api.method(ctx, 'viewState.set', ({ key, value }) => state.set(`view:${key}`, value))
  },
})
