import * as z from 'zod/mini'
import { feed, method } from '../define.ts'
import type { ServerStatus } from '../mcp.ts'

const place = z.object({ cwd: z.string() })
const server = z.extend(place, { name: z.string() })

export const mcpEndpoints = {
  /** The servers of a project's agents, whole, at once and on each change. It starts none. */
  'mcp.watch': feed(place).returns<ServerStatus[]>(),
  'mcp.restart': method(server).returns(),
  /** The page to open then shows in the server's status. */
  'mcp.signIn': method(server).returns(),
  'mcp.signOut': method(server).returns(),
}
