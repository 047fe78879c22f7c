import { definePlugin } from '../kernel/plugin.ts'
import { latest } from '../session/events.ts'
import { Prompt } from './prompt.ts'

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }

const lastMove = latest('session/moved')

export default definePlugin({
  apply(ctx) {
    const prompt = new Prompt()
    prompt.variable(ctx, 'cwd', (agent) => agent.cwd)
    prompt.variable(ctx, 'platform', () => SYSTEM_NAMES[process.platform] ?? process.platform)
    prompt.context(ctx, 'date', () => [{ key: 'date', label: 'Date', text: `Today is ${new Date().toDateString()}.` }])
    prompt.context(ctx, 'moved', ({ session, project }) => {
      const move = session.project(lastMove)
      if (!move) return []
      const text = `The project has moved from ${move.from} to ${project}. Earlier paths no longer hold, and files may differ.`
      return [{ key: 'moved', label: 'The project has moved', text }]
    })
    ctx.provide('prompt', prompt)
  },
})
