import fs from 'node:fs'
import path from 'node:path'
import { MAX_CHANGE_BYTES, type Access, type FileSystem } from '#capabilities/fs/fs'
import { chunksOf, Folder, gate, recover, ripgrep } from '#capabilities/fs/parts'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { entryAt, isInside, realPath } from '#native-sandbox/paths'
import { denialOf, type SandboxPolicy } from '#native-sandbox/policy'
import { REMOTE_HOME } from './e2b.ts'

/** Bridle points the model at these on this machine, and reads instructions before any sandbox is needed. */
const GUIDANCE = /\/(agents|claude)\.md$|\/\.(agents|claude|codex)\/skills\//i

function resolve({ workspace }: SandboxPolicy, given: string): string {
  const expanded = given.replace(/^(~|\$TMPDIR)(?=$|\/)/, (name) => (name === '~' ? REMOTE_HOME : '/tmp'))
  const file = path.resolve(workspace, expanded)
  // Links are not copied, so those within the project are followed here.
  return isInside(workspace, file) && isInside(workspace, realPath(file)) ? realPath(file) : file
}

/** Outside the project, the files are the sandbox's own. */
const refusal = (policy: SandboxPolicy, file: string, access: Access): string | undefined =>
  isInside(policy.workspace, file) ? denialOf(policy, file, access) : undefined

function expectFile(file: string, kind: string): void {
  if (kind === 'missing') throw new BridleError('NOT_FOUND', `${file} does not exist. Find the right path with glob.`)
  if (kind === 'directory') throw new BridleError('NOT_A_FILE', `${file} is a folder. List it with glob.`)
  if (!kind.startsWith('regular')) throw new BridleError('NOT_A_FILE', `${file} is a ${kind}, not a regular file.`)
}

export default definePlugin({
  inject: ['e2b', 'kernel', 'sandbox', 'sessions'],
  async apply(ctx) {
    const { e2b, kernel, sandbox } = ctx
    const { locate, request, policyOf, grantsOf } = gate(sandbox, resolve, refusal)

    function isReadHere(policy: SandboxPolicy, file: string): boolean {
      const isOurs = [policy.outputDir, path.join(kernel.home, 'skills')].some((folder) => isInside(folder, file))
      return (isOurs || GUIDANCE.test(file)) && !!entryAt(file)
    }

    async function* readHere(policy: SandboxPolicy, file: string): AsyncGenerator<Buffer> {
      const denial = denialOf(policy, file, 'read')
      if (denial) throw new BridleError('SANDBOX_DENIED', `${denial}.`)
      using folder = new Folder(path.dirname(file))
      using opened = folder.open(path.basename(file), fs.constants.O_RDONLY)
      yield* chunksOf(opened)
    }

    await recover(path.join(kernel.home, 'recovery'))
    ctx.sessions.define(ctx, ['fs/seen'], { ignorable: true })
    ctx.provide('fs', {
      locate,
      request,
      async *read(actor, given) {
        const [file, policy] = [locate(actor, given, 'read'), policyOf(actor)]
        if (isReadHere(policy, file)) return yield* readHere(policy, realPath(file))
        const stream = await e2b.use(actor.agent, policy, async ({ machine }) => {
          expectFile(file, (await machine.stat(file)).kind)
          return machine.files.read(file, { format: 'stream', signal: actor.signal })
        })
        for await (const chunk of stream) yield Buffer.from(chunk)
      },
      async change(actor, given, next) {
        const { agent, id: callId } = actor
        const [file, policy] = [locate(actor, given, 'write'), policyOf(actor)]
        await e2b.use(agent, policy, (mirror) =>
          mirror.inTurn(async () => {
            const { machine } = mirror
            const { kind, size, stamp } = await machine.stat(file)
            if (kind !== 'missing') expectFile(file, kind)
            if (size > MAX_CHANGE_BYTES)
              throw new BridleError('TOO_LARGE', `${file} is over ${MAX_CHANGE_BYTES >> 20} MB. Use a command.`)
            const before = kind === 'missing' ? undefined : await machine.read(file)
            const after = await next(before)
            if (before?.equals(after)) return
            await agent.scope.waterfall('fs/change', { agent, callId, path: file, before, after }, async () => {
              await machine.replace(file, stamp, after)
              await mirror.bringHome(policy, file)
            })
          }),
        )
      },
      async search(actor, given, query, take) {
        const { agent, signal } = actor
        const [target, policy] = [locate(actor, given, 'read'), policyOf(actor)]
        const { kind } = await e2b.use(agent, policy, ({ machine }) => machine.stat(target))
        if (kind !== 'directory') expectFile(target, kind)
        await ripgrep(
          (args, cwd) => sandbox.spawn(agent, { argv: ['rg', ...args], cwd, signal, grants: grantsOf(actor) }),
          policy,
          target,
          kind === 'directory',
          query,
          take,
        )
        signal?.throwIfAborted()
      },
    } satisfies FileSystem)
  },
})
