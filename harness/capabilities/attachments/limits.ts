/** For one message. */
export const MAX_ATTACHMENT_BYTES = 32_000_000
export const MAX_ATTACHMENTS = 20
