import type { ApprovalAnswer, ApprovalDetails } from '#api/approvals'
import type { Context } from '#core/kernel/plugin'

/** Plays the person. It gives the approvals that they have been asked for so far. */
export function answerApprovals(ctx: Context, answer: (details: ApprovalDetails) => ApprovalAnswer | undefined) {
  const asked: ApprovalDetails[] = []
  ctx.on('person/requests', () => {
    for (const request of ctx.person.pending()) {
      if (request.kind !== 'approval' || asked.includes(request.details)) continue
      asked.push(request.details)
      const given = answer(request.details)
      if (given) setImmediate(() => ctx.person.answer(request.id, given))
    }
  })
  return asked
}
