import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'worktrees'],
  apply(ctx) {
    const { api, worktrees } = ctx
    api.method(ctx, 'worktrees.list', ({ project }) => ({
      worktrees: worktrees.list(project),
      setup: worktrees.setup(project),
    }))
    api.method(ctx, 'worktrees.setSetup', ({ project, ...setup }) => worktrees.setSetup(project, setup))
    api.method(ctx, 'worktrees.preview', ({ branch }) => worktrees.preview(branch))
    api.method(ctx, 'worktrees.diff', ({ branch, version, path }) => worktrees.diff(branch, version, path))
    api.method(ctx, 'worktrees.bringBack', ({ branch, version, resolutions }) =>
      worktrees.bringBack(branch, version, resolutions),
    )
    api.method(ctx, 'worktrees.undo', ({ branch }) => worktrees.undo(branch))
    api.method(ctx, 'worktrees.remove', ({ branch, discard }) => worktrees.remove(branch, discard))
  },
})
