import { unwatchFile, watchFile } from 'node:fs'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { SignInDialog } from '#core/llm/account'
import { checkModel } from '#core/llm/model-ref'
import type { ModelSettings, SignInStep } from '../endpoints/models.ts'

const POLL_MS = 500

export default definePlugin({
  inject: ['api', 'llm', 'sessions', 'settings', 'modelAccess', 'providerSetup', 'retries', 'budgets'],
  apply(ctx) {
    const { api, llm, sessions, settings, modelAccess, providerSetup: setup, retries, budgets } = ctx
    const watchers = new Set<() => void>()
    const answers = new Map<string, (text: string) => void>()

    async function snapshot(): Promise<ModelSettings> {
      const known = { file: settings.file, problem: settings.problem() }
      try {
        const values = { model: llm.defaultModel(), idleSeconds: modelAccess.idleSeconds(), budget: budgets.fallback() }
        return { ...known, values, ready: (await setup.status(values.model.provider)).ready }
      } catch {
        return { ...known, ready: false }
      }
    }

    const announced = <T>(change: Promise<T>): Promise<T> => change.finally(() => watchers.forEach((tell) => tell()))

    function dialog(signal: AbortSignal, push: (step: SignInStep) => void): SignInDialog {
      return {
        signal,
        notify: (notice) => push({ type: 'notice', notice }),
        prompt({ signal: own, ...question }) {
          const id = crypto.randomUUID()
          const over = AbortSignal.any(own ? [signal, own] : [signal])
          return new Promise<string>((resolve, reject) => {
            over.throwIfAborted()
            over.addEventListener('abort', () => reject(new BridleError('CANCELLED', 'The sign-in was cancelled.')))
            answers.set(id, resolve)
            push({ type: 'question', id, question })
          }).finally(() => {
            answers.delete(id)
            push({ type: 'withdrawn', id })
          })
        },
      }
    }

    api.feed(ctx, 'settings.watch', (_, push) => {
      // In a chain, so that a slow snapshot cannot overtake a later one.
      let sent = Promise.resolve()
      const tell = (): void => void (sent = sent.then(snapshot).then(push))
      watchers.add(tell)
      // Polling follows links and editors that replace the file, on every system.
      watchFile(settings.file, { interval: POLL_MS, persistent: false }, tell)
      tell()
      return () => {
        watchers.delete(tell)
        unwatchFile(settings.file, tell)
      }
    })
    api.method(ctx, 'settings.update', ({ model, idleSeconds, budget }) => {
      async function update(): Promise<void> {
        if (model) {
          await checkModel(llm, model)
          if (llm.provider(model.provider).hidden)
            throw new BridleError('BAD_MODEL', 'That model cannot be the default.')
          settings.set([['model'], `${model.provider}/${model.id}`], [['effort'], model.effort])
        }
        if (idleSeconds !== undefined) settings.set([['idleSeconds'], idleSeconds])
        if (budget) settings.set([['budget', 'tokens'], budget.tokens], [['budget', 'dollars'], budget.dollars])
      }
      return announced(update())
    })

    api.method(ctx, 'providers.list', () => Promise.all(llm.providers().map(({ id }) => setup.status(id))))
    api.method(ctx, 'providers.test', ({ id }) => setup.test(id))
    api.method(ctx, 'providers.saveKey', ({ id, key }) => announced(setup.saveKey(id, key)))
    api.method(ctx, 'providers.addServer', (server) => announced(setup.addServer(server)))
    api.method(ctx, 'providers.remove', ({ id }) => announced(setup.remove(id)))
    api.method(ctx, 'providers.findLocal', () => setup.findLocal())
    api.feed(ctx, 'providers.signIn', ({ id, method }, push) => {
      const leaving = new AbortController()
      const send = (step: SignInStep): void => (leaving.signal.aborted ? undefined : push(step))
      announced(setup.signIn(id, method, dialog(leaving.signal, send))).then(
        () => send({ type: 'ended' }),
        (error: unknown) => send({ type: 'ended', error: describeError(error).message }),
      )
      return () => leaving.abort()
    })
    api.method(ctx, 'providers.answer', ({ questionId, text }) => answers.get(questionId)?.(text))

    api.method(ctx, 'models.list', ({ provider }) => llm.provider(provider).models())
    api.method(ctx, 'models.get', (model) => llm.model(model))
    api.method(ctx, 'agents.selectModel', async ({ id, model }) => {
      await checkModel(llm, model)
      sessions.edit(id, (session) => session.append('model/selected', { model }))
    })
    api.method(ctx, 'agents.retryNow', ({ id }) => retries.skipWait(id))
    api.method(ctx, 'budget.get', ({ id }) => ({ limit: budgets.limit(id), spent: budgets.spent(id) }))
    api.method(ctx, 'budget.set', ({ id, limit }) =>
      sessions.edit(id, (session) => session.append('budget/set', limit)),
    )
  },
})
