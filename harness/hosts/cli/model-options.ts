import { budgetSchema } from '#capabilities/recovery/budget-schema'
import type { Budget } from '#capabilities/recovery/events'
import type { Context } from '#core/kernel/plugin'
import type { ModelRef } from '#core/llm/messages'
import { checkModel, parseModelRef } from '#core/llm/model-ref'
import { usageError } from './command.ts'

type Options = Partial<Record<'model' | 'effort' | 'budget-tokens' | 'budget-dollars', string>>

export async function chosenModel(
  { llm }: Context,
  { model, effort }: Options,
  current?: ModelRef,
): Promise<ModelRef | undefined> {
  if (!model && !effort) return undefined
  const ref = { ...(model ? parseModelRef(model) : (current ?? llm.defaultModel())), ...(effort && { effort }) }
  await checkModel(llm, ref)
  return ref
}

export function chosenBudget({ 'budget-tokens': tokens, 'budget-dollars': dollars }: Options): Budget | undefined {
  if (tokens === undefined && dollars === undefined) return undefined
  const parsed = budgetSchema.safeParse({ tokens: tokens && Number(tokens), dollars: dollars && Number(dollars) })
  if (parsed.success) return parsed.data
  throw usageError('--budget-tokens takes a whole number above 0, and --budget-dollars any number above 0.')
}
