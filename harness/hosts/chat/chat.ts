import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textOf, userMessage } from '#core/llm/messages'
import { attend, stopAndForget, type Attendant } from '../attend.ts'
import { Keyboard } from './keyboard.ts'
import { Screen } from './screen.ts'

/** Resolves with whether the message was taken. */
type Send = (text: string) => Promise<boolean>

function attendant(screen: Screen, keyboard: Keyboard): Attendant {
  const read = (prompt: string, signal: AbortSignal): Promise<string> => keyboard.ask(prompt, signal, screen.hold())
  return {
    async decide({ title, text, choices, refusal }, { lineage }, signal) {
      screen.line(`\n${lineage.length > 1 ? 'A subagent asks: ' : ''}${title}`, 'bold')
      screen.line(text)
      screen.line(`${choices.map(({ key, label }) => `[${key}] ${label}`).join('  ')}  [n] No, or type why not`, 'dim')
      let typed = ''
      while (!typed && !signal.aborted) typed = await read('? ', signal)
      const key = typed.toLowerCase().replace(/^yes$/, 'y')
      return choices.find((choice) => choice.key === key)?.answer ?? refusal(/^no?$/.test(key) ? undefined : typed)
    },
    async ask({ question, options = [], multiple }, _, signal) {
      screen.line(`\n${question}`, 'bold')
      options.forEach((option, at) => screen.line(`  ${at + 1}. ${option}`))
      const pick = options.length === 0 ? '' : multiple ? 'numbers, or ' : 'a number, or '
      screen.line(`Type ${pick}your answer. Enter alone leaves it to the agent.`, 'dim')
      const typed = await read('? ', signal)
      const picked = typed.split(/[\s,]+/).map((number) => options[Number(number) - 1])
      return picked.includes(undefined) ? typed : picked.join(', ')
    },
  }
}

async function atTerminal(
  ctx: Context,
  agent: Agent,
  screen: Screen,
  send: Send,
  first: string,
  interrupted: AbortSignal,
): Promise<number> {
  const promptIfIdle = (): void => {
    if (agent.busy) return
    screen.endLine()
    keyboard.prompt()
  }
  function onMessage(text: string): void {
    if (/^\/(exit|quit)$/.test(text.trim())) return keyboard.close()
    keyboard.prompt('')
    void send(text).then(promptIfIdle)
  }
  let warned = false
  function onInterrupt(): void {
    if (agent.busy || agent.expecting) return stopAndForget(agent)
    if (keyboard.clear()) return
    if (warned) return keyboard.close()
    warned = true
    screen.line('\nCtrl-C again, or Ctrl-D, quits.', 'dim')
    keyboard.prompt()
  }
  const keyboard = new Keyboard(onMessage, onInterrupt)
  attend(ctx, attendant(screen, keyboard))
  ctx.on('agent/status', (changed) => {
    if (changed !== agent) return
    warned = false
    // A turn may also start by itself, when a job or a subagent reports back.
    if (agent.busy) keyboard.prompt('')
    else promptIfIdle()
  })
  const isNew = agent.session.summary.createdAt >= performance.timeOrigin
  const { model, title } = agent.session.summary
  screen.line(
    `${model?.provider}/${model?.id} in ${agent.cwd}. /help lists commands; Ctrl-C interrupts; Ctrl-D quits.`,
    'dim',
  )
  const lastReply = agent.session.history.findLast(({ role }) => role === 'assistant')
  if (lastReply) screen.line(`Resuming “${title}”:\n${textOf(lastReply.content)}`)
  interrupted.addEventListener('abort', () => keyboard.close())
  onMessage(first)
  await keyboard.closed
  stopAndForget(agent)
  await agent.idle()
  // An empty session would be the one that `--resume last` finds.
  if (isNew && agent.session.history.length === 0) await ctx.agents.delete(agent.id)
  else screen.line(`\nTo go on: bridle chat --resume ${agent.id}`, 'dim')
  return 0
}

/** A turn for each line. No one attends, since a line that was written beforehand can approve nothing. */
async function fromPipe(agent: Agent, screen: Screen, send: Send, first: string): Promise<number> {
  async function turn(text: string): Promise<boolean> {
    const end = (await send(text)) ? await agent.settled() : { outcome: 'failed' }
    screen.endLine()
    return !end || end.outcome === 'completed'
  }
  if (!(await turn(first))) return 1
  for await (const line of createInterface(process.stdin)) if (!(await turn(line))) return 1
  return 0
}

export async function chat(ctx: Context, agent: Agent, first: string, interrupted: AbortSignal): Promise<number> {
  const screen = new Screen()
  screen.follow(ctx, agent)
  const send: Send = async (text) => {
    try {
      if (text.trim() && !(await ctx.commands.run(agent, text))) agent.steer(userMessage(text))
      return true
    } catch (error) {
      screen.line(describeError(error).message, 'red')
      return false
    }
  }
  if (interrupted.aborted) return 130
  if (process.stdin.isTTY && process.stdout.isTTY) return atTerminal(ctx, agent, screen, send, first, interrupted)
  const stopped = once(interrupted, 'abort').then(() => 130)
  return Promise.race([fromPipe(agent, screen, send, first), stopped]).finally(() => process.stdin.destroy())
}
