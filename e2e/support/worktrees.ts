import fs from 'node:fs'
import path from 'node:path'
import { callTool } from './call-tool.ts'
import { testHarness } from './harness.ts'
import { gitIn, makeRepository } from './repository.ts'
import type { Script } from './scripted-model.ts'

export const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n'

/** A harness on a repository, and a way to start agents in worktrees of it. */
export async function worktreeRig(files: Record<string, string | Uint8Array> = {}, script?: Script) {
  const harness = await testHarness({ script })
  const { ctx, cwd } = harness
  makeRepository(cwd, { 'a.txt': LINES, '.gitignore': 'ignored*\n', ...files })
  async function inWorktree(project = cwd) {
    const agent = await ctx.worktrees.create({ project, title: 'Fix the VAT' }, (worktree) =>
      ctx.agents.create({ cwd: project, worktree }),
    )
    const { branch } = agent.session.header.worktree!
    return {
      agent,
      branch,
      bash: (command: string) => callTool(ctx, agent, 'bash', { command }),
      preview: () => ctx.worktrees.preview(branch),
      bringBack: async (resolutions = {}) =>
        ctx.worktrees.bringBack(branch, (await ctx.worktrees.preview(branch)).version, resolutions),
    }
  }
  return {
    ...harness,
    inWorktree,
    git: (...args: string[]) => gitIn(cwd, ...args),
    read: (name: string, folder = cwd) => fs.readFileSync(path.join(folder, name), 'utf8'),
  }
}
