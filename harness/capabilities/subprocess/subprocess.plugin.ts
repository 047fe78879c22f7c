import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { findCommand, withProjectsLast } from './find-command.ts'
import { loginPath } from './login-path.ts'
import { Running } from './running.ts'
import type { Environment, SpawnRequest, Subprocess } from './subprocess.ts'

export default definePlugin({
  inject: ['kernel'],
  config: z.strictObject({ loginPath: z._default(z.boolean(), false) }),
  apply(ctx, config) {
    const { env } = ctx.kernel
    const running = new Running()
    ctx.effect(() => () => running.close())

    async function inherit(): Promise<Environment> {
      // A copy of `process.env` is case-sensitive, and Windows spells it `Path`.
      if (process.platform === 'win32') return { ...env, Path: undefined, PATH: env.PATH ?? env.Path }
      // A terminal sets TERM, and has already given us the PATH that the person wants.
      return { ...env, PATH: config.loginPath && !env.TERM ? await loginPath(env) : env.PATH }
    }
    let inherited: Promise<Environment> | undefined
    const environment = (): Promise<Environment> => (inherited ??= inherit())

    function located({ argv, cwd }: SpawnRequest, variables: Environment): readonly string[] {
      if (/[\\/]/.test(argv[0]!)) return argv
      const projects =
        ctx
          .get('agents')
          ?.list()
          .map(({ project }) => project) ?? []
      return findCommand(withProjectsLast(variables, [...new Set([cwd, ...projects])]), argv) ?? argv
    }

    ctx.provide('subprocess', {
      environment,
      async spawn(request) {
        const { spawnUnconfined } = await import('#native-sandbox/index')
        const spec = { ...request, env: { ...(await environment()), ...request.env } }
        return running.add(await spawnUnconfined({ ...spec, argv: located(request, spec.env) }), request.signal)
      },
      async terminal(request) {
        const { unconfinedTerminal } = await import('#native-sandbox/index')
        return unconfinedTerminal({ ...request, env: { ...(await environment()), ...request.env } })
      },
    } satisfies Subprocess)
  },
})
