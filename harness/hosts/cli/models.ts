import { createInterface } from 'node:readline/promises'
import { Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { BridleError, describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import type { SignInDialog, SignInNotice } from '#core/llm/account'
import { parseOptions, usageError, type Command } from './command.ts'
import { printable } from './progress.ts'

const say = (line: string): void => console.log('%s', printable(line))

async function askPerson(question: string, isSecret: boolean, signal: AbortSignal): Promise<string> {
  if (!process.stdin.isTTY) throw usageError('A sign-in asks questions, so it needs a terminal.')
  const label = `${printable(question).replace(/:$/, '')}: `
  const muted = new Writable({ write: (_chunk, _encoding, done) => done() })
  const lines = createInterface({
    input: process.stdin,
    output: isSecret ? muted : process.stderr,
    terminal: true,
  })
  if (isSecret) process.stderr.write(label)
  try {
    return await lines.question(label, { signal })
  } catch {
    throw new BridleError('CANCELLED', 'Cancelled. Nothing was saved.')
  } finally {
    lines.close()
    if (isSecret) process.stderr.write('\n')
  }
}

function noticeText(notice: SignInNotice): string {
  if (notice.type === 'auth_url') return `Open ${notice.url}\n${notice.instructions ?? ''}`
  if (notice.type === 'device_code') return `Open ${notice.verificationUri} and enter ${notice.userCode}`
  return [notice.message, ...(notice.links ?? []).map(({ url }) => url)].join('\n')
}

const terminalDialog = (signal: AbortSignal): SignInDialog => ({
  signal,
  notify: (notice) => say(noticeText(notice)),
  async prompt({ type, message, options = [], signal: own = signal }) {
    options.forEach(({ label }, index) => say(`${index + 1}. ${label}`))
    const answer = await askPerson(message, type === 'secret', AbortSignal.any([signal, own]))
    return options[Number(answer || 1) - 1]?.id ?? answer
  },
})

export const loginCommand: Command = {
  usage: `login PROVIDER
  Test and save a key, typed or on standard input, in a file that only you can read.
    --sign-in               use the provider's own sign-in
    --url URL               add an OpenAI-compatible server under this name
    --remove                forget the key, or the server`,
  profile: 'headless',
  run(args, boot) {
    const options = { 'sign-in': { type: 'boolean' }, url: { type: 'string' }, remove: { type: 'boolean' } } as const
    const { values, positionals } = parseOptions(args, options)
    const [id] = positionals
    if (!id || positionals.length > 1) throw usageError('Name one provider, as in: bridle login deepseek.')
    return boot(async ({ providerSetup: setup, llm }, interrupted) => {
      const readKey = (): Promise<string> =>
        process.stdin.isTTY ? askPerson('Key', true, interrupted) : text(process.stdin)
      if (values.url) {
        const server = { id, url: values.url }
        await setup.addServer(server).catch(async (error: unknown) => {
          if (describeError(error).code !== 'BAD_CREDENTIAL') throw error
          await setup.addServer({ ...server, key: await readKey() })
        })
      } else {
        llm.provider(id)
        const { takesKey, signIns } = await setup.status(id)
        if (values.remove) await setup.remove(id)
        else if (values['sign-in'] || !takesKey)
          await setup.signIn(id, signIns[0]?.id ?? 'oauth', terminalDialog(interrupted))
        else {
          const warning = await setup.saveKey(id, await readKey())
          if (warning) console.error('%s', printable(`The key is saved, but its test failed: ${warning}`))
        }
      }
      const model = llm.defaultModel()
      say(`Done. The default model is ${model.provider}/${model.id}.`)
      return 0
    })
  },
}

async function listModels({ llm }: Context, provider: string): Promise<void> {
  for (const { id, contextWindow, efforts } of await llm.provider(provider).models()) {
    say(
      `${`${provider}/${id}`.padEnd(50)} ${`${Math.round(contextWindow / 1000)}k`.padStart(6)}  ${efforts.join(' ')}`.trimEnd(),
    )
  }
}

export const modelsCommand: Command = {
  usage: `models [PROVIDER]
  List the providers, or one provider's models with their windows and efforts.
    --local                 look for Ollama, LM Studio and llama.cpp on this computer`,
  profile: 'headless',
  run(args, boot) {
    const { values, positionals } = parseOptions(args, { local: { type: 'boolean' } })
    return boot(async (ctx) => {
      const { llm, providerSetup: setup } = ctx
      if (positionals[0]) await listModels(ctx, positionals[0])
      else if (values.local) {
        const servers = await setup.findLocal()
        if (servers.length === 0) say('No server answered on its usual port.')
        for (const { id, name, url, models } of servers)
          say(`${name}: ${models.join(', ')}\n  bridle login ${id} --url ${url}`)
      } else {
        for (const { id, ready, source, url, problem } of await Promise.all(
          llm.providers().map(({ id }) => setup.status(id)),
        )) {
          say(`${id.padEnd(30)} ${problem ?? (ready ? `ready (${source ?? url})` : '')}`.trimEnd())
        }
      }
      return 0
    })
  },
}
