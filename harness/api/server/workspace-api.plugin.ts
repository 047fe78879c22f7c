import { statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { composeTree, listNames } from '#core/kernel/rows'
import { addProject, listProjects, projectAt, removeProject, typedFolder } from './projects.ts'

export default definePlugin({
  inject: ['api', 'kernel', 'state'],
  apply(ctx) {
    const { api, kernel, state } = ctx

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
