import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, type Tool } from '#core/tools/tool'
import type { Access } from './fs.ts'
import { editTool, writeTool } from './tools/change.ts'
import { readTool } from './tools/read.ts'
import { globTool, grepTool } from './tools/search.ts'

export default definePlugin({
  inject: ['attachments', 'fs', 'tools'],
  apply(ctx) {
    const { attachments, fs, tools } = ctx
    const needs = new Map<Tool, Access>([
      [readTool({ fs, attachments }), 'read'],
      [globTool(fs), 'read'],
      [grepTool(fs), 'read'],
      [writeTool(fs), 'write'],
      [editTool(fs), 'write'],
    ])
    for (const tool of needs.keys()) tools.register(ctx, tool)

    ctx.on('tools/pre-execute', async (call, next) => {
      const decision = await next()
      const access = needs.get(call.tool)
      if (!access || decision.decision === 'deny') return decision
      const { path = '.', access_reason: reason } = call.input as { path?: string; access_reason?: string }
      const permission = reason && fs.request(call, path, access, reason)
      return permission ? alsoAsking(decision, [permission]) : decision
    })
  },
})
