import { describeServer } from '#capabilities/mcp/status'
import { resolveFolder } from '#core/agent/agents'
import { parseOptions, usageError, type Command } from './command.ts'
import { printable } from './progress.ts'

export const mcpCommand: Command = {
  usage: `mcp [login NAME | logout NAME]
  Start this folder's MCP servers and show their state, or sign in to one or out of it.`,
  profile: 'headless',
  run(args, boot) {
    const [action, name] = parseOptions(args, {}).positionals
    if (action && !(name && /^log(in|out)$/.test(action)))
      throw usageError('Use `bridle mcp [login NAME | logout NAME]`.')
    return boot(async ({ mcp }) => {
      const place = { cwd: resolveFolder('.') }
      const servers = name ? [await mcp.server(place, name)] : await mcp.servers(place)
      if (action === 'login') {
        const { url, done } = await servers[0]!.signIn()
        console.log('Open this page to sign in:\n%s', url)
        await done
      } else await Promise.all(servers.map((server) => (action ? server.signOut() : server.restart())))
      const statuses = servers.map((server) => server.status())
      console.log('%s', printable(statuses.map(describeServer).join('\n')) || 'No MCP server is configured.')
      return Number(action !== 'logout' && statuses.some(({ state }) => state === 'failed' || state === 'signed-out'))
    })
  },
}
