import path from 'node:path'
import type { Program } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { findProgram } from '#native-sandbox/programs'
import type { TerminalInfo } from './info.ts'
import type { Terminal, Terminals } from './terminals.ts'

const MAX_TERMINALS = 200
const isWindows = process.platform === 'win32'

const systemShell = (searchPath?: string): string =>
  isWindows
    ? (findProgram('pwsh.exe', searchPath) ?? 'powershell.exe')
    : (findProgram('bash', searchPath) ?? '/bin/bash')

export default definePlugin({
  inject: ['sandbox', 'subprocess'],
  apply(ctx) {
    const { sandbox, subprocess } = ctx
    const open = new Map<string, Terminal>()
    ctx.effect(() => () => Promise.all([...open.values()].map((terminal) => terminal.close())))

    async function start(info: Omit<TerminalInfo, 'id'>, program: Program): Promise<Terminal> {
      const { PtyTerminal } = await import('./providers/pty-terminal.ts')
      if (open.size >= MAX_TERMINALS) throw new BridleError('TOO_MANY_TERMINALS', 'Close a terminal first.')
      const terminal = new PtyTerminal({ ...info, id: crypto.randomUUID() }, program)
      open.set(terminal.info.id, terminal)
      ctx.emit('terminals/changed')
      void terminal.exited.then(() => {
        open.delete(terminal.info.id)
        ctx.emit('terminals/changed')
      })
      return terminal
    }

    ctx.provide('terminals', {
      async openShell(cwd) {
        const { SHELL, PATH } = await subprocess.environment()
        const shell = (!isWindows && SHELL) || systemShell(PATH)
        // On macOS, a terminal's shell is a login shell by custom.
        const argv = process.platform === 'darwin' ? [shell, '-l'] : [shell]
        const program = await subprocess.terminal({ argv, cwd, env: { COLORTERM: 'truecolor' } })
        return start({ title: path.parse(shell).name, cwd }, program)
      },
      async openConfined(agent, command) {
        const shell = systemShell((await subprocess.environment()).PATH)
        const argv = isWindows
          ? [
              shell,
              '-NoLogo',
              '-NoProfile',
              ...(command ? ['-EncodedCommand', Buffer.from(command, 'utf16le').toString('base64')] : []),
            ]
          : [shell, '--norc', '--noprofile', ...(command ? ['-c', command] : [])]
        const env = { PS1: '\\W $ ', HISTFILE: '', BASH_ENV: undefined, PAGER: 'cat', GIT_PAGER: 'cat' }
        const program = await sandbox.terminal(agent, { argv, env })
        const starting = start({ title: command ?? path.parse(shell).name, cwd: agent.cwd, ownerId: agent.id }, program)
        starting.then(({ exited }) => exited).then(program.release, program.release)
        const terminal = await starting
        void program.revoked.then(() => terminal.close())
        return terminal
      },
      get(id) {
        const terminal = open.get(id)
        if (!terminal) throw new BridleError('NO_TERMINAL', 'That terminal has closed.')
        return terminal
      },
      list: () => [...open.values()].map(({ info }) => info),
    } satisfies Terminals)
  },
})
