import type { Channel } from '#api/contract'
import { IPC, type DesktopBridge } from '#api/desktop'
import { socketAddress } from '#api/web-address'
import { t } from '../language/translate.ts'

declare global {
  interface Window {
    /** Only in Electron. */
    bridle?: DesktopBridge
  }
}

/** The other machine that this window works on, if any. */
export const remoteHost = new URLSearchParams(location.search).get('host')

/** The desktop's dialogs and paths, where they mean something to the harness. */
export const localFiles = remoteHost ? undefined : window.bridle

function portChannel(onClose: () => void): Channel {
  const { port1: port, port2 } = new MessageChannel()
  // A port cannot cross the context bridge, so the preload script picks it up from a window message.
  window.postMessage(IPC.connect, '/', [port2])
  port.addEventListener('close', onClose)
  return {
    send: (text) => port.postMessage(text),
    onMessage: (listener) => (port.onmessage = (event: MessageEvent<string>) => listener(event.data)),
  }
}

/** Keeps the secret for reloads, and takes it out of the address bar. */
function launchAddress(): string {
  if (socketAddress(location.href).secret) {
    sessionStorage.setItem('address', location.href)
    history.replaceState(null, '', location.pathname + location.search)
  }
  return sessionStorage.getItem('address') ?? location.href
}

function socketChannel(onClose: () => void): Promise<Channel> {
  const { url, secret } = socketAddress(launchAddress())
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url, secret || [])
    socket.onclose = () => reject(new Error(t('Cannot reach Bridle. Open the address that `bridle web` printed.')))
    socket.onopen = () => {
      socket.onclose = onClose
      resolve({
        send: (text) => socket.send(text),
        onMessage: (listener) => (socket.onmessage = (event: MessageEvent<string>) => listener(event.data)),
      })
    }
  })
}

/** Connects to the harness that this window belongs to. `onClose` is called if the connection is later lost. */
export async function openChannel(onClose: () => void): Promise<Channel> {
  const { promise: greeting, resolve } = Promise.withResolvers<string>()
  const closed = (): void => {
    resolve(t('The connection to Bridle was lost.'))
    onClose()
  }
  const channel = window.bridle ? portChannel(closed) : await socketChannel(closed)
  if (!remoteHost) return channel
  // The relay speaks first: nothing once ssh is through, or else why it is not.
  channel.onMessage(resolve)
  const problem = await greeting
  if (problem) throw new Error(problem)
  return channel
}
