import { definePlugin } from '../kernel/plugin.ts'
import { Prompt } from './prompt.ts'

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }

export default definePlugin({
  apply(ctx) {
    const prompt = new Prompt()
    prompt.variable(ctx, 'cwd', (agent) => agent.cwd)
    prompt.variable(ctx, 'platform', () => SYSTEM_NAMES[process.platform] ?? process.platform)
    prompt.context(ctx, 'date', () => [{ key: 'date', label: 'Date', text: `Today is ${new Date().toDateString()}.` }])
    ctx.provide('prompt', prompt)
  },
})
