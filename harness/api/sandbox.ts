/** What a window needs to show a session's sandbox and this machine's. */
export { DEFAULT_MODE, loggedMode } from '#capabilities/sandbox/events'
export { BACKEND_TITLES, listPromises, type Protection, type Rejection } from '#native-sandbox/enforcement'
export type { SandboxMode } from '#native-sandbox/grants'
