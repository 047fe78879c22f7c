import type { Channel } from '#api/contract'
import { IPC, type DesktopBridge } from '#api/desktop'
import { socketAddress } from '#api/web-address'

declare global {
  interface Window {
    /** Only in Electron. */
    bridle?: DesktopBridge
  }
}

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
    history.replaceState(null, '', location.pathname)
  }
  return sessionStorage.getItem('address') ?? location.href
}

function socketChannel(onClose: () => void): Promise<Channel> {
  const { url, secret } = socketAddress(launchAddress())
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url, secret || [])
    socket.onclose = () => reject(new Error('Cannot reach Bridle. Open the address that `bridle web` printed.'))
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
  return window.bridle ? portChannel(onClose) : socketChannel(onClose)
}
