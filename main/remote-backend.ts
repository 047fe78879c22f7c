import { once } from 'node:events'
import { WebSocket } from 'ws'
import { socketAddress } from '#api/web-address'
import { BridleError, describeError } from '#core/errors'
import { RemoteHarness } from '#hosts/remote/remote-harness'
import { backendOf, type Backend } from './backend.ts'

export function startSshBackend(host: string): Backend {
  const remote = new RemoteHarness(host, process.env)
  return backendOf(remote, async () => remote.close())
}

/** Relays the window's port to a running `bridle web`, so that the renderer still opens no connection itself. */
export async function startRemoteBackend(address: string): Promise<Backend> {
  const open = (): WebSocket => {
    const { url, secret } = socketAddress(address)
    return new WebSocket(url, secret || [], { maxPayload: 0, handshakeTimeout: 10_000 })
  }
  try {
    const trial = open()
    await once(trial, 'open')
    trial.close()
  } catch (cause) {
    const hint = 'Give --connect the whole address that `bridle web` printed.'
    throw new BridleError('CONNECT_FAILED', `Cannot connect (${describeError(cause).message}). ${hint}`, { cause })
  }
  return {
    attach(port) {
      const socket = open()
      // The port holds the window's messages until it is started.
      socket.on('open', () => port.start())
      socket.on('message', (data: Buffer) => port.postMessage(data.toString()))
      socket.on('close', () => port.close()).on('error', () => socket.terminate())
      port.on('message', ({ data }) => socket.send(String(data))).on('close', () => socket.terminate())
    },
    dispose: async () => {},
  }
}
