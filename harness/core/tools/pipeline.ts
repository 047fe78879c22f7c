import { BridleError, describeError } from '../errors.ts'
import { textBlocks, wellFormed, type ContentBlock } from '../llm/messages.ts'
import { validate } from '../validate.ts'
import type { Decision, Guard, Permission, ToolCall, ToolResult, Verdict } from './tool.ts'

/** Tools keep their own output far below this; it stops one that does not from filling the model's window. */
const MAX_RESULT_CHARS = 200_000

const NO_ONE_TO_ASK: Verdict = {
  decision: 'deny',
  reason: 'This call needs approval, and no one was asked because no one is there to answer. Go on without it.',
}

export function errorResult(error: unknown): ToolResult {
  const { code, message } = describeError(error)
  return { content: textBlocks(message), errorCode: code }
}

function assertNotStopped(call: ToolCall): void {
  if (call.signal.aborted) throw new BridleError('TOOL_NOT_STARTED', 'The turn was stopped before this call started.')
}

/** Also for what a call finds that it needs only once it runs. */
export function approve(call: ToolCall, permissions: Permission[]): Promise<Verdict> {
  return call.agent.scope.waterfall('tools/approve', call, permissions, async () => NO_ONE_TO_ASK)
}

async function authorize(call: ToolCall, guards: () => Iterable<Guard>): Promise<void> {
  const { scope } = call.agent
  assertNotStopped(call)
  const decision = await scope.waterfall('tools/pre-execute', call, async (): Promise<Decision> => ({
    decision: 'allow',
  }))
  const verdict = decision.decision === 'ask' ? await approve(call, decision.permissions) : decision
  assertNotStopped(call)
  if (verdict.decision === 'deny') throw new BridleError('DENIED', verdict.reason)
  for (const guard of guards()) {
    const reason = guard(call)
    if (reason !== undefined) throw new BridleError('DENIED', reason)
  }
}

async function execute(call: ToolCall): Promise<ToolResult> {
  const { tool, input, agent } = call
  agent.session.append('tool/start', { callId: call.id })
  agent.session.commit()
  const returned = await agent.scope.waterfall('tools/execute', call, () => tool.execute(input, call))
  const output = validate(tool.output, returned, 'INVALID_OUTPUT', `${tool.name} returned what it does not declare`)
  const rendered = tool.render(output, input)
  return {
    content: typeof rendered === 'string' ? textBlocks(rendered) : rendered,
    output,
    view: tool.view?.(output, input),
    errorCode: tool.failure?.(output),
  }
}

/** From pre-execute to post-execute. It never throws: a failure is a result that the model can act on. */
export async function runStages(call: ToolCall, guards: () => Iterable<Guard>): Promise<ToolResult> {
  const result = await authorize(call, guards)
    .then(() => execute(call))
    .catch(errorResult)
  try {
    return await call.agent.scope.waterfall('tools/post-execute', call, async () => result)
  } catch (error) {
    return errorResult(error)
  }
}

function bound(block: ContentBlock): ContentBlock {
  if (block.type !== 'text' || block.text.length <= MAX_RESULT_CHARS) return block
  const omitted = `\n[${block.text.length - MAX_RESULT_CHARS} characters omitted]\n`
  return {
    ...block,
    text: block.text.slice(0, MAX_RESULT_CHARS / 2) + omitted + block.text.slice(-MAX_RESULT_CHARS / 2),
  }
}

/** Makes content that every provider accepts: bounded, well-formed and not empty. */
export function finalize(content: ContentBlock[]): ContentBlock[] {
  const filled = content.filter((block) => block.type !== 'text' || block.text.trim() !== '')
  return filled.length > 0 ? wellFormed(filled.map(bound)) : textBlocks('(no output)')
}
