export { STATE_LABELS, type ServerStatus } from '#capabilities/mcp/status'
