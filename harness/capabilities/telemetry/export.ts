import { resourceFromAttributes } from '@opentelemetry/resources'
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace'
import { knownSecrets } from '#capabilities/secrets/known'
import { maskedJson, secretMask, type Mask } from '#capabilities/secrets/mask'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { Spans } from './spans.ts'

interface Destination {
  url: string
  protocol: 'http/protobuf' | 'http/json'
  headers?: Record<string, string>
  content: boolean
}

/** A collector that is down may hold up quitting for this long. */
const EXPORT_TIMEOUT_MS = 3000

export async function exportTraces(ctx: Context, { url, protocol, headers, content }: Destination): Promise<void> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'))
  const exporter = new OTLPTraceExporter({ url, headers, timeoutMillis: EXPORT_TIMEOUT_MS })
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'bridle' }),
    spanProcessors: [new BatchSpanProcessor({ exporter })],
  })
  let mask: Mask = secretMask([])
  const spans = new Spans(provider.getTracer('bridle'), (value) => (content ? maskedJson(value, mask) : undefined))

  ctx.effect(() => async () => {
    await provider
      .shutdown()
      .catch((error: unknown) => console.error(`Traces were not sent: ${describeError(error).message}`))
  })
  ctx.on('agent/pre-step', async ({ opensTurn }) => {
    // A key may have been added since the last turn.
    if (content && opensTurn) mask = secretMask(await knownSecrets(ctx))
  })
  ctx.on('agent/request', async (agent, next) => {
    const request = await next()
    spans.startRequest(agent.session, request)
    return request
  })
  ctx.on('session/event', (session, event) => spans.follow(session, event))
}
