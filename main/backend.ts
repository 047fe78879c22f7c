import type { MessagePortMain } from 'electron'

/** The harness behind the window: in this process, or at the far end of a socket. */
export interface Backend {
  attach(port: MessagePortMain): void
  dispose(): Promise<void>
}
