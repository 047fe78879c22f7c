import type { ContentBlock, ImageBlock } from '#core/llm/messages'

/** Bytes that are kept outside the log, under their SHA-256. One goes when the last session that names it is deleted. */
export interface Attachments {
  read(hash: string): Promise<Buffer>
  /** Stores the bytes as they are, and returns their hash. */
  put(bytes: Uint8Array): Promise<string>
  /** Stores an image, upright and shrunk to fit every provider. Returns nothing if the bytes are not an image's. */
  image(bytes: Uint8Array): Promise<ImageBlock | undefined>
  /** Any files that a person hands to a session, as blocks of their message. If one is refused, none is stored. */
  attach(sessionId: string, files: { name: string; bytes: Uint8Array }[]): Promise<ContentBlock[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    attachments: Attachments
  }
}
