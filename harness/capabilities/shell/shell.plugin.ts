import type { ConfinedRequest } from '#capabilities/sandbox/sandbox'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { interpreter, UNATTENDED } from './interpreter.ts'
import type { Shell } from './shell.ts'

/** Lets the request leave first: starting a process holds the event loop for a few milliseconds. */
const PREWARM_DELAY_MS = 3

export default definePlugin({
  inject: ['sandbox', 'subprocess'],
  apply(ctx) {
    const { sandbox, subprocess } = ctx
    const users = new WeakSet<Agent>()
    let argv: string[] | undefined
    const shellIn = (cwd: string): ConfinedRequest => ({
      argv: argv!,
      cwd,
      env: UNATTENDED,
      stdin: true,
      mergeOutput: true,
    })

    ctx.provide('shell', {
      dialect: process.platform === 'win32' ? 'powershell' : 'bash',
      async start(agent, { command, cwd = agent.cwd, grants, signal }) {
        if (command.includes('\0')) throw new BridleError('INVALID_ARGS', 'A command cannot hold a NUL character.')
        argv ??= interpreter((await subprocess.environment()).PATH)
        const shell = await sandbox.spawn(agent, {
          ...shellIn(cwd),
          grants: grants?.length ? grants : undefined,
          signal,
        })
        shell.stdin!.end(signal?.aborted ? '' : command)
        shell.stderr.resume()
        users.add(agent)
        return shell
      },
    } satisfies Shell)

    // An agent that has run one command will run another, so its next sandbox is built while the model answers.
    ctx.on('agent/request', (agent, next) => {
      if (users.has(agent)) setTimeout(() => sandbox.prewarm(agent, shellIn(agent.cwd)), PREWARM_DELAY_MS)
      return next()
    })
  },
})
