import { LlmError, type LlmErrorCode } from '#core/llm/llm-error'

export interface Failure {
  /** The provider's name, for the message. */
  provider: string
  /** Absent for an error within a stream. */
  status?: number
  body: string
  headers?: Record<string, string | string[] | undefined>
  /** Taken out of the message, since some servers quote it. */
  key?: string
}

const MAX_DETAIL = 500

const NO_BALANCE =
  /insufficient[_ ](balance|quota|credits|funds)|credit balance is too low|billing[_ ](error|hard_limit)|usage[_ ]limit[_ ]reached/i
const BAD_KEY = /api[_ -]?key (not valid|expired)|invalid[_ ](x-)?api[_ -]?key|authentication_error/i
const RATE_LIMIT = /rate[_ ]limit|too many requests|throttl|resource_exhausted/i
const BAD_REASONING = /signature|thinking.{0,3} block|encrypted.content|reasoning.{0,3} item|reasoning.*unsupported/i
const REFUSED_INPUT = /content exists risk|content.(filter|policy|management)|data_inspection_failed|invalid_prompt/i

const ADVICE: Partial<Record<LlmErrorCode, string>> = {
  BAD_CREDENTIAL: 'did not accept the key. Check it in Settings or in the environment',
  NO_BALANCE: 'says that the account has no balance or quota left. Top it up, or choose another model',
  RATE_LIMITED: 'is limiting the rate of requests',
  SERVER_ERROR: 'had a fault',
  CONTEXT_WINDOW_EXCEEDED: 'says that the request is too large for the model',
  IMAGE_REJECTED: 'rejected an image',
  REASONING_REJECTED: 'rejected earlier reasoning',
  INPUT_REFUSED: 'refused the content of the request',
  NO_MODEL: 'has no such model',
  BAD_ENDPOINT: 'has no model API at that address. Check the URL, which often ends in /v1',
}

async function codeOf({ status, body }: Failure): Promise<LlmErrorCode> {
  if (status === 402 || NO_BALANCE.test(body)) return 'NO_BALANCE'
  if (status === 401 || BAD_KEY.test(body)) return 'BAD_CREDENTIAL'
  if (status === 429 || (!status && RATE_LIMIT.test(body))) return 'RATE_LIMITED'
  const { getOverflowPatterns } = await import('@earendil-works/pi-ai/utils/overflow')
  if (status === 413 || getOverflowPatterns().some((pattern) => pattern.test(body))) return 'CONTEXT_WINDOW_EXCEEDED'
  // Local servers answer 500 to an image that the model cannot take.
  if (/image input|(load|decode|process) image/i.test(body)) return 'IMAGE_REJECTED'
  if (status && (status >= 500 || status === 408 || status === 409)) return 'SERVER_ERROR'
  if (status === 404 && /model/i.test(body)) return 'NO_MODEL'
  if (status && (status < 400 || status === 404 || status === 405 || status === 407)) return 'BAD_ENDPOINT'
  if (REFUSED_INPUT.test(body)) return 'INPUT_REFUSED'
  if (status === 403) return 'BAD_CREDENTIAL'
  if (BAD_REASONING.test(body)) return 'REASONING_REJECTED'
  if (/image/i.test(body)) return 'IMAGE_REJECTED'
  return status || /invalid_request/.test(body) ? 'BAD_REQUEST' : 'SERVER_ERROR'
}

/** From `Retry-After`, in seconds or as a date, or from the body, where Google puts it. */
function retryAfterMs({ headers = {}, body }: Failure): number | undefined {
  const after = headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]
  const readings = [Number(headers['retry-after-ms']), Number(after) * 1000, Date.parse(String(after)) - Date.now()]
  return readings.find(Number.isFinite)
}

/** The sentence in an error's body, without its JSON or HTML. */
function detailOf(body: string): string {
  const sentence = /"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\["\\/nrt]|\\u[\da-f]{4})+")/i.exec(
    body.replaceAll(/\p{Cc}/gu, ' '),
  )?.[1]
  const text = sentence ? (JSON.parse(sentence) as string) : body.replaceAll(/<[^<>]*>/g, ' ')
  return text.replaceAll(/\s+/g, ' ').trim()
}

/** Gives a provider's failure the code that recovery acts on. */
export async function providerError(whole: Failure): Promise<LlmError> {
  const failure = { ...whole, body: whole.body.slice(0, 20_000) }
  const { provider, status, body, key } = failure
  const code = await codeOf(failure)
  const detail = (key ? detailOf(body).replaceAll(key, '[key]') : detailOf(body)).slice(0, MAX_DETAIL).toWellFormed()
  const cause = [status, detail].filter(Boolean).join(': ')
  return new LlmError(code, `${provider} ${ADVICE[code] ?? 'rejected the request'} (${cause}).`, retryAfterMs(failure))
}

export function noCredential(id: string, name: string, variable = 'its variable'): LlmError {
  const advice = `Add one in Settings, run \`bridle login ${id}\` or set ${variable}; or choose another model.`
  return new LlmError('NO_CREDENTIAL', `There is no key for ${name}. ${advice}`)
}

export function contentFiltered(provider: string, detail = 'content filter'): LlmError {
  return new LlmError(
    'CONTENT_FILTERED',
    `${provider} withheld the reply (${detail}). Rephrase, or choose another model.`,
  )
}
