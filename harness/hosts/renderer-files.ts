import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { uiScripts } from '#capabilities/plugins/ui-scripts'
import { packageRoot } from './package-root.ts'

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
}

/** Only our own scripts run, and nothing loads from elsewhere. Styles may be inline, as the terminal's are. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

export interface RendererFile {
  status: number
  headers: Record<string, string>
  body?: Buffer<ArrayBuffer>
}

/** Answers a request for part of the built window, in the app and on the web alike. */
export async function rendererFile(pathname: string): Promise<RendererFile> {
  const name = pathname === '/' ? 'index.html' : /^\/((?:assets\/)?\w[\w.-]*)$/.exec(pathname)?.[1]
  const type = name && TYPES[path.extname(name)]
  const body =
    type &&
    (uiScripts.get(name) ?? (await readFile(path.join(packageRoot, 'dist/renderer', name)).catch(() => undefined)))
  if (!body) return { status: 404, headers: {} }
  const headers = {
    'content-type': type,
    'content-security-policy': CONTENT_SECURITY_POLICY,
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': name.startsWith('assets/') ? 'max-age=31536000, immutable' : 'no-cache',
  }
  return { status: 200, headers, body }
}
