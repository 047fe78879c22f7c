import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import path from 'node:path'
import { SAMPLE_MODEL, SAMPLE_PROMPT } from '#capabilities/sample/script'
import { definePlugin } from '#core/kernel/plugin'
import { addProject } from './projects.ts'

export default definePlugin({
  inject: ['api', 'agents', 'kernel', 'state'],
  apply(ctx) {
    const { api, agents, kernel, state } = ctx
    api.method(ctx, 'sample.open', async () => {
      // An earlier copy may hold the person's own changes by now.
      const first = path.join(kernel.home, 'samples', 'tiny-shop')
      let folder = first
      for (let copy = 2; existsSync(folder); copy++) folder = `${first}-${copy}`
      await cp(path.join(kernel.resources, 'sample'), folder, { recursive: true })
      const project = addProject(state, folder)
      const { session } = await agents.create({ cwd: project.path, model: SAMPLE_MODEL })
      return { project, session: session.summary, prompt: SAMPLE_PROMPT }
    })
  },
})
