import os from 'node:os'
import path from 'node:path'
import type { Kernel } from '#core/kernel/boot'

/** The person's home folder, and where Claude Code and Codex keep their set-up. */
export function agentHomes({ env }: Kernel): { user: string; claude: string; claudeJson: string; codex: string } {
  const user = (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || os.homedir()
  return {
    user,
    claude: env.CLAUDE_CONFIG_DIR || path.join(user, '.claude'),
    claudeJson: path.join(env.CLAUDE_CONFIG_DIR || user, '.claude.json'),
    codex: env.CODEX_HOME || path.join(user, '.codex'),
  }
}
