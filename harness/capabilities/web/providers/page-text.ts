import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import sniffEncoding from 'html-encoding-sniffer'
import { BridleError } from '#core/errors'
import { workerFile } from '#core/own-files'
import type { Page } from './visit.ts'

const WORKER = workerFile(import.meta.filename, 'markdown-worker')
const SECONDS = 30

/** In a thread of its own: a large page takes seconds, and a hostile one need never end. */
async function toMarkdown(html: string, url: string, signal: AbortSignal): Promise<string> {
  const worker = new Worker(WORKER, { workerData: { html, url }, resourceLimits: { maxOldGenerationSizeMb: 1024 } })
  try {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(SECONDS * 1000)])
    return ((await once(worker, 'message', { signal: limited })) as [string])[0]
  } catch (cause) {
    signal.throwIfAborted()
    throw new BridleError('UNREADABLE', `${url} is too large or too deeply nested to turn into Markdown.`, { cause })
  } finally {
    void worker.terminate()
  }
}

export async function textOfPage({ url, headers, bytes }: Page, signal: AbortSignal): Promise<string> {
  const type = headers['content-type']?.toLowerCase() ?? 'text/plain'
  const transportLayerEncodingLabel = /charset="?([^";\s]+)/.exec(type)?.[1]
  const encoding = sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' })
  const text = new TextDecoder(encoding).decode(bytes)
  if (/^(text\/html|application\/xhtml)/.test(type)) return toMarkdown(text, url.href, signal)
  if (!type.startsWith('application/pdf') && !text.includes('\0')) return text
  throw new BridleError('NOT_TEXT', `${url.href} is ${type}, and not text. Download it with a command.`)
}
