import { BACKEND_TITLES, listPromises, type SandboxStatus } from '#native-sandbox/enforcement'
import { findProgram } from '#native-sandbox/programs'
import { version } from '../../../package.json'
import { parseOptions, type Command } from './command.ts'

const indent = (text: string, by = 2): string => text.replace(/^/gm, ' '.repeat(by))

function describeSandbox({ backend, rejected }: SandboxStatus): string[] {
  const problems = rejected.map(({ backend: name, reason, advice }) => {
    const steps = [reason, advice?.text, advice?.commands && indent(advice.commands)].filter(Boolean)
    return `Not available: ${BACKEND_TITLES[name]}\n${indent(steps.join('\n'))}`
  })
  if (!backend) return ['Sandbox: none. Commands are refused, except with --sandbox danger-full-access.', ...problems]
  const promises = listPromises(backend.enforcement).map(
    ({ level, promise, note }) => `${level.padEnd(10)}${promise}\n${indent(note, 10)}`,
  )
  return [
    `Sandbox: ${BACKEND_TITLES[backend.name]}, which denied a test write.\n${indent(promises.join('\n'))}`,
    ...problems,
  ]
}

export const doctorCommand: Command = {
  usage: `doctor
  Test this machine's sandbox, show what it enforces, and say how to get the rest. Exits 1 if there is none.
    --json                  print the same as JSON`,
  profile: 'headless',
  async run(args, boot) {
    const { values } = parseOptions(args, { json: { type: 'boolean' } })
    return boot(async (ctx) => {
      const status = await ctx.sandbox.status()
      const { PATH } = await ctx.subprocess.environment()
      const git = findProgram(process.platform === 'win32' ? 'git.exe' : 'git', PATH)
      const { home } = ctx.kernel
      const machine = `Bridle ${version} on Node ${process.versions.node}, ${process.platform} ${process.arch}\nHome: ${home}\nGit: ${git ?? 'not found'}`
      console.log(
        values.json
          ? JSON.stringify({ version, home, git, ...status })
          : [machine, ...describeSandbox(status)].join('\n\n'),
      )
      return status.backend ? 0 : 1
    })
  },
}
