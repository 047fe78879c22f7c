import { EventEmitter } from 'node:events'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { connect, type Client } from '#api/client'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage } from '#core/llm/messages'
import type { EventType, SessionEvent, SessionEventMap } from '#core/session/events'
import { startHarness } from '#hosts/harness'
import { makeScratch, scratchEnv, writeFiles, type Scratch } from './scratch.ts'
import { startScriptedModel, type Aside, type Script } from './scripted-model.ts'

interface Options {
  script?: Script
  aside?: Aside
  /** Files of the project, and of Bridle's home. */
  files?: Record<string, string | Uint8Array>
  homeFiles?: Record<string, string | Uint8Array>
  patch?: object[]
  profile?: string
  env?: Record<string, string | undefined>
  /** Those of an earlier harness, to play a restart or a second process. */
  scratch?: Scratch
}

export function testScratch(): Scratch {
  const scratch = makeScratch()
  onTestFinished(() => scratch.remove())
  return scratch
}

/** The real harness on scratch folders, against a scripted model. It is shut down when the test ends. */
export async function testHarness({
  script = [],
  profile = 'headless',
  scratch = testScratch(),
  ...options
}: Options = {}) {
  writeFiles(scratch.cwd, options.files ?? {})
  writeFiles(scratch.home, options.homeFiles ?? {})
  writeFiles(scratch.root, { 'test-patch.yml': JSON.stringify(options.patch ?? []) })
  const model = await startScriptedModel(script, options.aside)
  onTestFinished(() => model.close())
  const env = { ...scratchEnv(scratch, model.url), ...options.env }
  const harness = await startHarness({ profile, env, patches: [path.join(scratch.root, 'test-patch.yml')] })
  onTestFinished(() => harness.dispose())
  const newAgent = (preset?: string) => harness.ctx.agents.create({ cwd: scratch.cwd, preset })
  return { ...harness, scratch, cwd: scratch.cwd, model, newAgent }
}

/** Sends a message and waits for the agent to finish. */
export function ask(agent: Agent, text = 'Go.') {
  agent.followup(userMessage(text))
  return agent.idle()
}

export function eventsOf<Type extends EventType>({ session }: Agent, type: Type): SessionEventMap[Type][] {
  return session.events
    .filter((event: SessionEvent) => event.type === type)
    .map(({ data }) => data as SessionEventMap[Type])
}

/** The results that the model has been given, in its order. */
export function toolResults({ session }: Agent): { text: string; errorCode?: string }[] {
  return session.history.flatMap((message) =>
    message.role === 'tool' ? { text: textOf(message.content), errorCode: message.errorCode } : [],
  )
}

/** A client of a harness that was started with the `web` profile. */
export function testClient(ctx: Context): Client {
  const wire = new EventEmitter()
  const end = (from: string, to: string) => ({
    send: (text: string) => void setImmediate(() => wire.emit(to, text)),
    onMessage: (listener: (text: string) => void) => void wire.on(from, listener),
  })
  onTestFinished(ctx.api.serve(end('host', 'client')))
  return connect(end('client', 'host'))
}
