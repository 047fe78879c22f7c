import * as z from 'zod/mini'
import { idleSection, providerId } from '#capabilities/models/model-settings'
import type { LocalServer, ProviderStatus } from '#capabilities/models/provider-status'
import { budgetSchema } from '#capabilities/recovery/budget-schema'
import type { Budget, Spending } from '#capabilities/recovery/events'
import type { SignInNotice, SignInQuestion } from '#core/llm/account'
import type { ModelRef } from '#core/llm/messages'
import type { ModelInfo } from '#core/llm/model-info'
import { feed, method } from '../define.ts'
import { modelRef, sessionId } from './sessions.ts'

export type { Budget, LocalServer, ModelInfo, ProviderStatus, SignInNotice }

export interface ModelSettings {
  file: string
  /** What is wrong with the file. */
  problem?: string
  /** The last good ones; absent if the file has never been right. */
  values?: { model: ModelRef; idleSeconds: number; budget: Budget }
  /** The default model's provider has what it needs. */
  ready: boolean
}

export type SignInStep =
  | { type: 'notice'; notice: SignInNotice }
  | { type: 'question'; id: string; question: SignInQuestion }
  | { type: 'withdrawn'; id: string }
  | { type: 'ended'; error?: string }

const provider = z.object({ id: providerId })
const session = z.object({ id: sessionId })
const text = z.string().check(z.maxLength(20_000))

/** Keys go in through these, and never come out. */
export const modelEndpoints = {
  /** Now, and whenever the file or a provider changes. */
  'settings.watch': feed(z.object({})).returns<ModelSettings>(),
  'settings.update': method(
    z.partial(z.object({ model: modelRef, idleSeconds: idleSection, budget: budgetSchema })),
  ).returns(),
  'providers.list': method(z.object({})).returns<ProviderStatus[]>(),
  /** The name of the model that answered. */
  'providers.test': method(provider).returns<string>(),
  /** A key that the provider refuses is not saved. Any other fault in its test comes back as a warning. */
  'providers.saveKey': method(z.extend(provider, { key: text })).returns<string | undefined>(),
  'providers.addServer': method(
    z.object({ id: z.optional(providerId), url: text, key: z.optional(text) }),
  ).returns<string>(),
  'providers.remove': method(provider).returns(),
  /** Looks for Ollama, LM Studio and llama.cpp on this computer. */
  'providers.findLocal': method(z.object({})).returns<LocalServer[]>(),
  /** Leaving the feed cancels the sign-in. */
  'providers.signIn': feed(z.extend(provider, { method: z.enum(['oauth', 'api_key']) })).returns<SignInStep>(),
  'providers.answer': method(z.object({ questionId: z.string(), text })).returns(),
  'models.list': method(z.object({ provider: providerId })).returns<ModelInfo[]>(),
  'models.get': method(modelRef).returns<ModelInfo>(),
  /** Applies from the next request, even within a turn. */
  'agents.selectModel': method(z.extend(session, { model: modelRef })).returns(),
  /** Ends the wait before a retry. */
  'agents.retryNow': method(session).returns(),
  'budget.get': method(session).returns<{ limit: Budget; spent: Spending }>(),
  'budget.set': method(z.extend(session, { limit: budgetSchema })).returns(),
}
