import type { AgentContext, PermissionOption, RequestPermissionRequest, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { PendingRequest } from '#api/approvals'
import type { Attendant } from '../attend.ts'
import { TOOL_KINDS, verbatim } from './updates.ts'

/** Asks through the editor, in the session at the top of the asker's tree. */
export function editorAttendant(client: AgentContext, hasForms: () => boolean): Attendant {
  /** Gives the index of the option, or -1 for the refusal that it adds. */
  async function choose(
    request: PendingRequest,
    toolCall: Partial<ToolCallUpdate>,
    offered: Omit<PermissionOption, 'optionId'>[],
    no: string,
    cancellationSignal: AbortSignal,
  ): Promise<number> {
    const sessionId = request.lineage[0]!
    // The editor knows only the calls of its own session. Anything else gets a card that ends with the answer.
    const ownCall = request.kind === 'approval' && request.sessionId === sessionId ? request.details.callId : undefined
    const toolCallId = ownCall ?? crypto.randomUUID()
    const card = { toolCallId, title: toolCall.title ?? '' }
    if (!ownCall) await client.notify('session/update', { sessionId, update: { sessionUpdate: 'tool_call', ...card } })
    const options = offered.map((option, at): PermissionOption => ({ ...option, optionId: String(at) }))
    const params: RequestPermissionRequest = {
      sessionId,
      toolCall: { ...toolCall, toolCallId },
      options: [...options, { optionId: 'no', name: no, kind: 'reject_once' } as const],
    }
    let chosen = -1
    try {
      const { outcome } = await client.request('session/request_permission', params, {
        cancellationSignal,
        stopWaitingOnCancel: true,
      })
      chosen = options.findIndex(({ optionId }) => outcome.outcome === 'selected' && outcome.optionId === optionId)
      return chosen
    } finally {
      const status = chosen < 0 ? 'failed' : 'completed'
      if (!ownCall)
        await client.notify('session/update', {
          sessionId,
          update: { sessionUpdate: 'tool_call_update', toolCallId, status },
        })
    }
  }

  return {
    async decide({ title, text, choices, refusal }, request, signal) {
      // An editor may be set to allow everything without showing it.
      if (request.kind === 'code') return refusal('This can be approved only in the window or in `bridle chat`.')
      const call: Partial<ToolCallUpdate> = {
        title: request.lineage.length > 1 ? `Subagent: ${title}` : title,
        ...(request.kind === 'plan'
          ? { kind: 'switch_mode', content: [{ type: 'content', content: { type: 'text', text } }] }
          : { content: verbatim(text) }),
        ...(request.kind === 'approval' && { kind: TOOL_KINDS[request.details.card], rawInput: request.details.input }),
      }
      const options = choices.map(
        ({ label, lasting }) => ({ name: label, kind: lasting ? 'allow_always' : 'allow_once' }) as const,
      )
      return choices[await choose(request, call, options, 'Refuse', signal)]?.answer ?? refusal()
    },

    async ask({ question, options = [] }, request, cancellationSignal) {
      if (!hasForms()) {
        const offered = options.map((name) => ({ name, kind: 'allow_once' }) as const)
        return (
          options[await choose(request, { title: question }, offered, 'Leave it to the agent', cancellationSignal)] ??
          ''
        )
      }
      const answer = { type: 'string', title: 'Answer', description: options.join(' / ') } as const
      const response = await client.request(
        'elicitation/create',
        {
          mode: 'form',
          sessionId: request.lineage[0]!,
          message: question,
          requestedSchema: { type: 'object', properties: { answer } },
        },
        { cancellationSignal, stopWaitingOnCancel: true },
      )
      const { content } = response as { content?: { answer?: unknown } }
      return response.action === 'accept' && typeof content?.answer === 'string' ? content.answer : ''
    },
  }
}
