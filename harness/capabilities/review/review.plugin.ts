import { text } from 'node:stream/consumers'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type {} from './events.ts'
import type { Review } from './review.ts'

const TIMEOUT_MS = 600_000
const SHOWN_OUTPUT = 4000
const FROM_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul']

export default definePlugin({
  inject: ['sandbox', 'sessions', 'subprocess', 'trust'],
  apply(ctx) {
    const { sandbox, subprocess, trust } = ctx
    const isTrusted = ({ project }: Agent): boolean => trust.status(project).state === 'trusted'

    /**
     * A repository's hooks and settings run programs, and an agent can make a repository. So git leaves the
     * sandbox only for a commit that the person asked for, in a project that they trust.
     */
    async function git(agent: Agent, args: string[], paths?: string[]): Promise<string> {
      const request = {
        argv: ['git', '-c', 'safe.bareRepository=explicit', ...args, ...(paths ? FROM_STDIN : [])],
        cwd: agent.cwd,
        env: { LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0' },
        stdin: paths !== undefined,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }
      const needsGrant = paths && sandbox.mode(agent) === 'read-only'
      const grants = needsGrant ? [{ kind: 'path', path: agent.cwd, access: 'write' } as const] : []
      const child = await (paths && isTrusted(agent)
        ? subprocess.spawn(request)
        : sandbox.spawn(agent, { ...request, grants, local: true }))
      child.stdin?.on('error', () => {}).end(paths?.map((path) => `:(literal)${path}\0`).join(''))
      const [output, errors, code] = await Promise.all([text(child.stdout), text(child.stderr), child.exited])
      if (code === 0) return output
      throw new BridleError('GIT_FAILED', (output + errors).trim().slice(-SHOWN_OUTPUT) || `git exited with ${code}.`)
    }

    /** The two letters of `git status` for each file. It leaves even the index's cached times alone. */
    async function states(agent: Agent): Promise<Map<string, string>> {
      const prefix = (await git(agent, ['rev-parse', '--show-prefix'])).replace(/\n$/, '')
      const listing = await git(
        agent,
        '--no-optional-locks status --porcelain -z -uall --no-renames --ignore-submodules -- .'.split(' '),
      )
      const entries = listing.split('\0').filter(Boolean)
      return new Map(entries.map((entry) => [entry.slice(3 + prefix.length), entry.slice(0, 2)]))
    }

    ctx.sessions.define(ctx, ['review/committed'], { ignorable: true })
    ctx.provide('review', {
      async status(agent) {
        try {
          const paths = [...(await states(agent)).keys()]
          return { paths, branch: (await git(agent, ['branch', '--show-current'])).trim() || undefined }
        } catch (error) {
          if (describeError(error).message.includes('not a git repository')) return undefined
          throw error
        }
      },
      async commit(agent, message, chosen) {
        const known = await states(agent)
        const paths = chosen.filter((path) => known.has(path))
        if (paths.length === 0) throw new BridleError('NOTHING_TO_COMMIT', 'None of these files differs from HEAD.')
        const untracked = paths.filter((path) => known.get(path) === '??')
        if (untracked.length > 0) await git(agent, ['add', '--intent-to-add'], untracked)
        try {
          await git(agent, ['commit', '--quiet', '--only', `--message=${message}`], paths)
        } catch (error) {
          if (untracked.length > 0) await git(agent, ['rm', '--quiet', '--cached', '--force'], untracked)
          if (isTrusted(agent)) throw error
          const hint = 'Git ran in the sandbox. If it needs your signing key or the network, run `bridle trust` first.'
          throw new BridleError('GIT_FAILED', `${describeError(error).message}\n\n${hint}`)
        }
        const commit = (await git(agent, ['rev-parse', '--short', 'HEAD'])).trim()
        agent.session.append('review/committed', {
          commit,
          subject: message.trim().split('\n')[0]!,
          files: paths.length,
        })
        return commit
      },
    } satisfies Review)
  },
})
