import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { entryAt, isInside, realPath } from '#native-sandbox/paths'
import { denialOf, ruleFor, type SandboxPolicy } from '#native-sandbox/policy'
import { MAX_CHANGE_BYTES, type Access, type Actor, type FileSystem } from './fs.ts'
import { gate } from './providers/gate.ts'
import { chunksOf, Folder } from './providers/open.ts'
import { ripgrep, type Start } from './providers/ripgrep.ts'
import { createFile, recover, replaceFile } from './providers/store.ts'
import { ripgrepPath } from './ripgrep-path.ts'

const PROBLEMS: Record<string, [code: string, problem: string]> = {
  ENOENT: ['NOT_FOUND', 'does not exist. Find the right path with glob'],
  ENOTDIR: ['NOT_FOUND', 'has a file where its path needs a folder'],
  EISDIR: ['NOT_A_FILE', 'is a folder'],
  ENXIO: ['NOT_A_FILE', 'is a socket or a pipe, not a regular file'],
  ELOOP: ['NOT_A_FILE', 'is a link that leads back to itself, or became a link during this call'],
  EEXIST: ['FILE_CHANGED', 'was made by someone else during this call. Read it first'],
  EACCES: ['NO_PERMISSION', 'is closed to this user by its permissions'],
  EPERM: ['NO_PERMISSION', 'is closed to this user by its permissions'],
  ENOSPC: ['DISK_FULL', 'was left as it was, because the disk is full'],
  EDQUOT: ['DISK_FULL', 'was left as it was, because the disk quota is used up'],
  EFBIG: ['DISK_FULL', 'was left as it was, because it would pass the limit on file size'],
}

function explain(error: unknown, file: string): unknown {
  const known = PROBLEMS[describeError(error).code]
  return known ? new BridleError(known[0], `${file} ${known[1]}.`, { cause: error }) : error
}

function resolve({ workspace, tempDir }: SandboxPolicy, given: string): string {
  const expanded = given.replace(/^(~|\$TMPDIR)(?=$|[\\/])/, (name) => (name === '~' ? os.homedir() : tempDir))
  const file = path.resolve(workspace, expanded)
  // Under bubblewrap, what a command writes to /tmp lands in its private folder.
  const asCommandsSee = file.startsWith('/tmp/') && !entryAt(file) && path.join(tempDir, file.slice('/tmp/'.length))
  return realPath(asCommandsSee && entryAt(asCommandsSee) ? asCommandsSee : file)
}

function refusal(policy: SandboxPolicy, file: string, access: Access): string | undefined {
  // These tools run in the host, so its own /proc, with its keys, is the one that they would see.
  const isProcess = process.platform === 'linux' && policy.mode !== 'danger-full-access' && isInside('/proc', file)
  return isProcess ? `${file} is closed to the file tools; a command can read its own` : denialOf(policy, file, access)
}

export default definePlugin({
  inject: ['kernel', 'sandbox', 'sessions', 'subprocess'],
  async apply(ctx) {
    const { kernel, sandbox, subprocess } = ctx
    const journal = path.join(kernel.home, 'recovery')
    const turns = new Map<string, Promise<unknown>>()
    const { locate, request, policyOf, grantsOf } = gate(sandbox, resolve, refusal)

    async function change(actor: Actor, file: string, next: Parameters<FileSystem['change']>[2]): Promise<void> {
      const { agent, id: callId } = actor
      const store = (write: () => Promise<void>, after: Buffer, before?: Buffer): Promise<void> =>
        agent.scope.waterfall('fs/change', { agent, callId, path: file, before, after }, write)
      if (!entryAt(file)) {
        const after = await next(undefined)
        return store(() => createFile(file, after), after)
      }
      using folder = new Folder(path.dirname(file))
      using current = folder.open(path.basename(file), fs.constants.O_RDWR)
      if (current.stats.size > MAX_CHANGE_BYTES) {
        throw new BridleError('TOO_LARGE', `${file} is over ${MAX_CHANGE_BYTES >> 20} MB. Change it with a command.`)
      }
      const before = Buffer.concat(await Array.fromAsync(chunksOf(current)))
      const after = await next(before)
      if (after.equals(before)) return
      // A file with a rule of its own is a mount in running sandboxes, and may lie where a command can reach a draft.
      const keepInode = policyOf(actor).rules.some((rule) => rule.path === file)
      await store(() => replaceFile({ file, folder, current, before, after }, journal, keepInode), after, before)
    }

    await recover(journal)
    ctx.sessions.define(ctx, ['fs/seen'], { ignorable: true })
    ctx.provide('fs', {
      locate,
      request,
      async *read(actor, given) {
        const file = locate(actor, given, 'read')
        try {
          using folder = new Folder(path.dirname(file))
          using opened = folder.open(path.basename(file), fs.constants.O_RDONLY)
          for await (const chunk of chunksOf(opened)) {
            actor.signal?.throwIfAborted()
            yield chunk
          }
        } catch (error) {
          throw explain(error, file)
        }
      },
      async change(actor, given, next) {
        const file = locate(actor, given, 'write')
        const apply = (): Promise<void> => change(actor, file, next)
        // A running command's watch would otherwise undo an approved change to a protected file.
        const { rules, workspace } = policyOf(actor)
        const run = ruleFor(rules, file).path !== workspace ? () => sandbox.changing(file, apply) : apply
        const turn = turns.get(file)?.then(run, run) ?? run()
        turns.set(file, turn)
        try {
          await turn
        } catch (error) {
          throw explain(error, file)
        } finally {
          if (turns.get(file) === turn) turns.delete(file)
        }
      },
      async search(actor, given, query, take) {
        const target = locate(actor, given, 'read')
        const policy = policyOf(actor)
        const { agent, signal } = actor
        // A sandbox shows the real /tmp only where a grant names it. This one adds no right: the policy allows the read.
        const isInRealTmp = isInside('/tmp', target) && ruleFor(policy.rules, target) === policy.rules[0]
        const grants = grantsOf(actor) ?? (isInRealTmp ? [{ kind: 'path', path: target, access: 'read' }] : [])
        // In the sandbox, a link swapped in during the walk leads nowhere hidden. Without one, no command runs to swap it.
        const start: Start = async (args, cwd) => {
          const program = { argv: [await ripgrepPath(), ...args], cwd, signal }
          return sandbox.spawn(agent, { ...program, grants }).catch((error: unknown) => {
            if (describeError(error).code !== 'SANDBOX_UNAVAILABLE') throw error
            return subprocess.spawn(program)
          })
        }
        try {
          const stats = fs.statSync(target)
          if (!stats.isDirectory() && !stats.isFile())
            throw new BridleError('NOT_A_FILE', `${target} is a pipe or a device.`)
          await ripgrep(start, policy, target, stats.isDirectory(), query, take)
        } catch (error) {
          throw explain(error, target)
        }
        signal?.throwIfAborted()
      },
    } satisfies FileSystem)
  },
})
