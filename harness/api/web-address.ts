/**
 * From the address that `bridle web` prints to what a WebSocket needs. The secret travels in the fragment and then as a
 * subprotocol, so it is in no request line and no Referer.
 */
export function socketAddress(page: string): { url: string; secret: string } {
  const url = new URL(page)
  const secret = new URLSearchParams(url.hash.slice(1)).get('secret') ?? ''
  return { url: `${url.origin.replace(/^http/, 'ws')}/api`, secret }
}
