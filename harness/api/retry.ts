export { retryWait, type RetryWait } from '#capabilities/recovery/events'
