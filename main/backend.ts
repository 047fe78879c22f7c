import type { MessagePortMain } from 'electron'
import type { Served } from '#hosts/served'

/** The harness behind the window: in this process, or at the far end of a socket. */
export interface Backend {
  attach(port: MessagePortMain): void
  dispose(): Promise<void>
  /** Says whether any agent is at work, at each change. Absent where agents go on without this machine. */
  onWork?(listener: (isWorking: boolean) => void): void
}

export function backendOf(api: Served, dispose: Backend['dispose']): Backend {
  return {
    attach(port) {
      const stop = api.serve(
        {
          send: (text) => port.postMessage(text),
          onMessage: (listener) => port.on('message', ({ data }) => listener(String(data))),
        },
        () => port.close(),
      )
      port.on('close', stop).start()
    },
    dispose,
  }
}
